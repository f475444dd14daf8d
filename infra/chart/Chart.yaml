apiVersion: v2
name: holdup
description: Tells you what is holding your Flux deploys up, with one incident and one message for each cause
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [flux, gitops, incidents]
annotations:
  artifacthub.io/license: Apache-2.0
