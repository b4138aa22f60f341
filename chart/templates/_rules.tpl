{{/* Every right that the chart can grant. Tests hold them to lib/model/permissions.ts and server/prober/reads.ts. */}}

{{- define "mirrorpath.clusterRules" -}}
- apiGroups: [""]
  resources: [configmaps, endpoints, events, namespaces, nodes, pods, services]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses, networkpolicies]
  verbs: [get, list, watch]
- apiGroups: [multicluster.linkerd.io]
  resources: [links]
  verbs: [get, list, watch]
- apiGroups: [linkerd.io]
  resources: [serviceprofiles]
  verbs: [get, list, watch]
- apiGroups: [policy.linkerd.io]
  resources: [authorizationpolicies, httproutes, meshtlsauthentications, networkauthentications, serverauthorizations, servers]
  verbs: [get, list, watch]
- apiGroups: [gateway.networking.k8s.io]
  resources: [gateways, grpcroutes, httproutes, tcproutes, tlsroutes]
  verbs: [get, list, watch]
- apiGroups: [split.smi-spec.io]
  resources: [trafficsplits]
  verbs: [get, list, watch]
- apiGroups: [operator.inlets.dev, uplink.inlets.dev]
  resources: [tunnels]
  verbs: [get, list, watch]
- apiGroups: [traefik.containo.us, traefik.io]
  resources: [ingressroutetcps]
  verbs: [get, list, watch]
- apiGroups: [ingress.v1.haproxy.org, ingress.v3.haproxy.org]
  resources: [tcps]
  verbs: [get, list, watch]
- apiGroups: [ngrok.k8s.ngrok.com]
  resources: [agentendpoints]
  verbs: [get, list, watch]
{{- end -}}

{{- define "mirrorpath.secretsRule" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
{{- end -}}

{{- define "mirrorpath.portForwardRule" -}}
- apiGroups: [""]
  resources: [pods/portforward]
  verbs: [get, create]
{{- end -}}

{{/* Takes the links values. */}}
{{- define "mirrorpath.linkRules" -}}
{{- if or .readSecrets .useCredentials }}
{{ include "mirrorpath.secretsRule" . }}
{{- end }}
{{- if .portForward }}
{{ include "mirrorpath.portForwardRule" . }}
{{- end }}
{{- if .readLogs }}
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- end }}
{{- end -}}

{{/* Takes whether the prober is meshed. */}}
{{- define "mirrorpath.proberRules" -}}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [linkerd-config, linkerd-identity-trust-roots]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [services]
  verbs: [list, watch]
{{- if not . }}
- apiGroups: [""]
  resources: [endpoints, nodes, pods]
  verbs: [list, watch]
- apiGroups: [multicluster.linkerd.io]
  resources: [links]
  verbs: [list, watch]
{{- end }}
{{- end -}}
