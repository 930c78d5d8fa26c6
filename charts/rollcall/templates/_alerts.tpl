{{/* The rules of files/alerts.yaml that are on, with their minutes, as a YAML list. */}}
{{- define "rollcall.alerts" -}}
{{- $settings := .Values.monitoring.alerts | default dict -}}
{{- $stalled := $settings.RollcallGroupStalled | default dict -}}
{{- $rules := list -}}
{{- range $rule := (first (.Files.Get "files/alerts.yaml" | fromYaml).spec.groups).rules -}}
  {{- $setting := get $settings $rule.alert | default dict -}}
  {{- $settings = omit $settings $rule.alert -}}
  {{- if hasKey $setting "minutes" -}}
    {{- if $rule.for -}}
      {{- $_ := set $rule "for" (printf "%dm" (int $setting.minutes)) -}}
    {{- else -}}
      {{- $parts := regexSplit ">= \\d+ \\* 60" $rule.expr 2 -}}
      {{- $_ := set $rule "expr" (join (printf ">= %d * 60" (int $setting.minutes)) $parts) -}}
    {{- end -}}
  {{- end -}}
  {{- /* This alert leaves failed groups to two others, so it takes back those of one that is off. */ -}}
  {{- if eq $rule.alert "RollcallGroupNotReady" -}}
    {{- $stalledFor := "(_stalled_transition_timestamp_seconds\\)) >= \\d+ \\* 60" -}}
    {{- if not (include "rollcall.isOn" $stalled.enabled) -}}
      {{- $_ := set $rule "expr" (regexReplaceAll $stalledFor $rule.expr "$1 >= Inf") -}}
    {{- else if hasKey $stalled "minutes" -}}
      {{- $_ := set $rule "expr" (regexReplaceAll $stalledFor $rule.expr (printf "$1 >= %d * 60" (int $stalled.minutes))) -}}
    {{- end -}}
    {{- if not (include "rollcall.isOn" (($.Values.monitoring.alerts).RollcallApplyFailed).enabled) -}}
      {{- $_ := set $rule "expr" (replace "(rollcall_group_stalled) == 0" "(rollcall_group_stalled) < 0" $rule.expr) -}}
    {{- end -}}
  {{- end -}}
  {{- if include "rollcall.isOn" $setting.enabled -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
{{- end -}}
{{- range $name, $_ := $settings -}}
  {{- fail (printf "monitoring.alerts has %s, which is not an alert: see helm show values" $name) -}}
{{- end -}}
{{- toYaml $rules -}}
{{- end -}}
