.PHONY: peers

# Through the environment, so that the shell leaves a regular expression alone.
peers: export PEERS_ONLY = $(value ONLY)
peers: ## Gate commits that the real Flux controllers apply; the first run builds them, in some 10 CPU minutes; ONLY=regexp picks tests
	@go run ./e2e/tools/which kustomize-controller helm-controller >/dev/null
	go test ./e2e/peers -count=1 -timeout 30m -v -run "$$PEERS_ONLY" -peers
