FUZZTIME ?= 2m

.PHONY: fuzz

# go test fuzzes one target at a time, and by default spends most of it on minimizing.
# An input that fails is saved under the package's testdata/fuzz.
fuzz: ## Fuzz each parser for 2 minutes; FUZZTIME sets the time, TESTFLAGS go to go test
	@set -e; for dir in $$(go list -f '{{.Dir}}' ./...); do \
		for target in $$(cat "$$dir"/*_test.go 2>/dev/null | sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p'); do \
			echo "$$target"; \
			go test "$$dir" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x $(TESTFLAGS); \
		done; \
	done
