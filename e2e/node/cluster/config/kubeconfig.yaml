apiVersion: v1
kind: Config
current-context: node
contexts:
  - name: node
    context: {cluster: node, user: admin}
clusters:
  - name: node
    cluster:
      server: https://{{.APIServerIP}}
      certificate-authority: {{.Home}}/certs/apiserver.crt
users:
  - name: admin
    user: {token: "{{.Token}}"}
