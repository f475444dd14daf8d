import { BUILD, build, field, K } from "./parts.ts";

export const BUILDING = [
  [
    build("kustomization path not found: stat /tmp/kustomization-42/apps\\cart: no such file or directory"),
    `${K} has a path that is not in its source`,
    "stat apps\\cart",
    field("path"),
  ],
  [
    build(
      `kustomize build failed: ${"accumulating resources: accumulation err='accumulating resources from 'a': read /tmp/k-1/a: is a directory': ".repeat(9)}may not add resource with an already registered id: Role.v1/cart.shop`,
    ),
    `${K} includes one object twice`,
    "failed on 'a': may not add resource with an already registered id: Role.v1/cart.shop",
    BUILD,
  ],
  [
    build(
      `kustomize build failed: accumulating resources: accumulation err='from 'https://git.example.com/base': Get "https://git.example.com/base": x509: certificate signed by unknown authority': exit status 128`,
    ),
    `${K} cannot be built`,
    "unknown authority",
    BUILD,
  ],
  [
    build(`post build failed for 'cart': envsubst error: variable not set (strict mode): "REGION"`),
    `${K} uses a variable that is not set`,
    "REGION",
    `${BUILD} --strict-substitute`,
  ],
  [
    build(`post build failed for 'cart': substitute from 'ConfigMap/vars' error: configmaps "vars" not found`),
    `${K} needs ConfigMap shop/vars, which does not exist`,
    "not found",
    "kubectl -n shop get configmaps",
  ],
  [
    build(
      "decryption failed for 'db': failed to decrypt and format 'shop/db' Secret data: cannot get sops data key: Failed to get the data key required to decrypt the SOPS file.\n\nGroup 0: FAILED\n  age1abc: FAILED\n    - | age: no identity matched\n      | any of the recipients\n\nRecovery failed because no master key was able\nto decrypt the file.",
    ),
    `${K} cannot decrypt its secrets`,
    "for 'db': age: no identity matched any of the recipients\n",
    field("decryption"),
  ],
  [
    build(
      `post build failed for 'ConfigMap.v1.[noGrp]/run': envsubst error: variable substitution failed: missing closing brace`,
    ),
    `${K} holds text that Flux takes for a variable, and cannot read`,
    "[noGrp]/run': envsubst error: variable substitution failed: missing closing brace",
    BUILD,
  ],
  [
    build(
      "kustomize build failed: accumulating resources: accumulation err='accumulating resources from 'git.example.com/base': open /tmp/k-1/git.example.com/base: no such file or directory': failed to run 'git fetch': no route to host",
    ),
    `${K} cannot be built`,
    "failed on 'git.example.com/base': failed to run 'git fetch': no route",
    BUILD,
  ],
  [
    build("failed to decode Kubernetes YAML from /tmp/k-1/values.yaml: missing Resource metadata"),
    `${K} includes a YAML file that is no manifest`,
    ".sourceignore",
    BUILD,
  ],
  [
    build("error decrypting env sources: lstat /tmp/k-1/base: no such file or directory"),
    `${K} cannot read the files that it builds from`,
    "lstat base",
    BUILD,
  ],
];
