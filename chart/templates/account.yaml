{{- $name := include "mirrorpath.name" . -}}
{{- $links := .Values.links -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "mirrorpath.metadata" . | nindent 2 }}
{{ include "mirrorpath.grant" (dict "root" . "account" $name "rules" (include "mirrorpath.clusterRules" .)) }}
{{- if or $links.readSecrets $links.useCredentials $links.portForward $links.readLogs }}
{{- range $links.namespaces }}
{{ include "mirrorpath.grant" (dict "root" $ "account" $name "namespace" . "rules" (include "mirrorpath.linkRules" $links)) }}
{{- end }}
{{- end }}
{{- if .Values.probers.meshed }}
{{ include "mirrorpath.grant" (dict "root" . "account" $name "name" (printf "%s-ask-probers" $name) "namespace" .Release.Namespace "rules" (include "mirrorpath.portForwardRule" .)) }}
{{- end }}
