# Made from src/agent/rules.ts by `npm run generate`. The chart puts the release's name for OWN_NAME.
everywhere:
  - apiGroups:
      - kustomize.toolkit.fluxcd.io
    resources:
      - kustomizations
    verbs:
      - list
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - list
  - apiGroups:
      - source.toolkit.fluxcd.io
    resources:
      - gitrepositories
      - ocirepositories
      - helmrepositories
      - helmcharts
      - buckets
      - externalartifacts
    verbs:
      - list
  - apiGroups:
      - source.extensions.fluxcd.io
    resources:
      - artifactgenerators
    verbs:
      - list
  - apiGroups:
      - image.toolkit.fluxcd.io
    resources:
      - imagerepositories
      - imagepolicies
      - imageupdateautomations
    verbs:
      - list
  - apiGroups:
      - fluxcd.controlplane.io
    resources:
      - resourcesets
      - fluxinstances
      - resourcesetinputproviders
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - deployments
      - statefulsets
      - daemonsets
    verbs:
      - list
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - list
  - apiGroups:
      - ""
    resources:
      - persistentvolumeclaims
      - pods
      - events
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - list
  - apiGroups:
      - acid.zalan.do
      - apiextensions.crossplane.io
      - bitnami.com
      - ceph.rook.io
      - cert-manager.io
      - external-secrets.io
      - flagger.app
      - gateway.networking.k8s.io
      - infra.contrib.fluxcd.io
      - k8s.mariadb.com
      - kafka.strimzi.io
      - keda.sh
      - kyverno.io
      - monitoring.coreos.com
      - pkg.crossplane.io
      - postgresql.cnpg.io
      - rabbitmq.com
      - secrets.hashicorp.com
      - serving.knative.dev
      - volsync.backube
    resources:
      - "*"
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - alerts.notification.toolkit.fluxcd.io
    verbs:
      - get
  - apiGroups:
      - notification.toolkit.fluxcd.io
    resources:
      - alerts
    verbs:
      - list
  - apiGroups:
      - notification.toolkit.fluxcd.io
    resources:
      - providers
    resourceNames:
      - holdup
      - OWN_NAME
    verbs:
      - list
ownAlerts:
  apiGroups:
    - notification.toolkit.fluxcd.io
  resources:
    - alerts
  resourceNames:
    - OWN_NAME
    - OWN_NAME-2
    - OWN_NAME-3
    - OWN_NAME-4
  verbs:
    - create
    - patch
    - delete
checked:
  apiGroups: []
  resources:
    - "*"
  verbs:
    - get
logs:
  apiGroups:
    - ""
  resources:
    - pods/log
  verbs:
    - get
