GATE ?= rollcall
FAIL_AFTER ?= 45s

.PHONY: drills

# Through the environment, so that the shell leaves a regular expression alone.
drills: export DRILLS_ONLY = $(value ONLY)
drills: ## Play good and bad deploys on a real node, as root on Linux; ONLY=regexp picks drills, GATE=helm or both compares
	@go build -o bin/drills ./e2e/node
	@chmod a+rx bin/drills # The node's unprivileged user runs it too.
	@exec bin/drills --only="$$DRILLS_ONLY" --gate='$(GATE)' --fail-after='$(FAIL_AFTER)'
