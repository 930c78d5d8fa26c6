SEED ?= 1
FAULTS ?= 200
CHURN ?= 10m

.PHONY: chaos soak

chaos: export CHAOS_ONLY = $(value ONLY)
chaos: ## Inject 200 faults, and report wrong statuses and times to recover; SEED, FAULTS and ONLY=regexp vary it
	go test ./e2e/chaos -count=1 -timeout 0 -v -run '^TestChaos$$' -seed=$(SEED) -faults=$(FAULTS) -only="$$CHAOS_ONLY"

soak: ## Churn for 10 minutes, and check that the controller keeps nothing of it; CHURN sets the time
	go test ./e2e/chaos -count=1 -timeout 0 -v -run '^TestSoak$$' -churn=$(CHURN)
