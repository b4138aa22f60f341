apiVersion: v2
name: mirrorpath
description: Finds out why a Linkerd mirrored Service does not answer, and what to type to fix it
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [linkerd, multicluster, diagnostics]
