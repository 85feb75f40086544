export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/helmright/helmright/pkg/internal/command.version=$(VERSION)
# Small packages that many goroutines share. The race detector needs a build of its own, which these keep short.
RACE_PACKAGES := $(addprefix ./pkg/internal/,spec/graph once ui/redact ui)

.PHONY: help build demo test race lint bench docs completions servers clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/helmright
	go build -ldflags '$(LDFLAGS)' -o bin/helmright ./cmd/helmright

demo: build servers ## Install, change, break and heal releases on a throwaway API server
	@go run ./pkg/internal/dev/demo bin/helmright examples/quickstart

test: servers ## Run all tests, those on a real API server included
	go test -timeout 30m ./...

race: servers ## Run the concurrent tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 go test -race $(RACE_PACKAGES)
	CGO_ENABLED=1 go test -race -timeout 30m -run TestConcurrent ./pkg/internal/command

lint: ## Run go vet and golangci-lint on all code and tests
	@.ci/fetch linter
	go vet ./...
	.tools/bin/golangci-lint run ./...

bench: build servers ## Measure helmright beside the helmfile on PATH; BENCH=-help lists the options
	@go run ./pkg/internal/dev/bench -helmright bin/helmright $(BENCH)

docs: ## Write the generated pages and schemas anew
	UPDATE=1 go test -count 1 -run IsCurrent ./pkg/...

completions: build ## Write the shell completions to bin/completions
	mkdir -p bin/completions
	for shell in bash zsh fish powershell; do bin/helmright completion $$shell >bin/completions/helmright.$$shell || exit; done

servers: ## Fetch etcd and kube-apiserver into .tools
	@.ci/fetch servers

clean: ## Remove what was built and fetched
	rm -rf bin dist .tools
