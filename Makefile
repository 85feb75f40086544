export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/helmright/helmright/pkg/internal/command.version=$(VERSION)
PACKAGES ?= ./...
# These link the cloud SDKs, whose race build would take as long as all the rest. They only wrap those libraries.
WITH_CLOUD_SDKS := /cmd/|/pkg/cli$$|/secrets/stores$$|/remote/getter$$

.PHONY: help build demo test race lint bench docs completions servers controllers tools clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/helmright
	go build -ldflags '$(LDFLAGS)' -o bin/helmright ./cmd/helmright

demo: build controllers ## Install, change, break, heal and roll back releases on a throwaway cluster
	@go run ./pkg/internal/dev/demo bin/helmright examples/quickstart

test: tools ## Run all tests, those on a real cluster included; PACKAGES=... picks some
	go test -timeout 30m $(PACKAGES)

# Many tests run helmright as a child process, and by default each would sleep a second before it exits.
race: tools ## Run the tests under the race detector (needs a C compiler)
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -timeout 30m $$(go list $(PACKAGES) | grep -Ev '$(WITH_CLOUD_SDKS)')

# The linter caches findings with their paths, so a cache shared with another checkout reports that checkout's files.
lint: ## Run go vet and golangci-lint on all code and tests
	@.ci/fetch linter
	go vet ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/.tools/lint-cache .tools/bin/golangci-lint run ./...

bench: build tools ## Measure helmright beside Helm and the helmfile on PATH; BENCH=-help lists the options
	@go run ./pkg/internal/dev/bench -helmright bin/helmright $(BENCH)

docs: servers ## Write the generated pages and schemas anew
	UPDATE=1 go test -count 1 -run IsCurrent ./pkg/...

completions: build ## Write the shell completions to bin/completions
	mkdir -p bin/completions
	for shell in bash zsh fish powershell; do bin/helmright completion $$shell >bin/completions/helmright.$$shell || exit; done

servers: ## Fetch etcd and kube-apiserver into .tools
	@.ci/fetch servers

controllers: servers ## Fetch the controller manager and the scheduler too
	@.ci/fetch controllers

tools: controllers ## Fetch Helm 3 and Helm 4 too
	@.ci/fetch helm

clean: ## Remove what was built and fetched
	rm -rf bin dist .tools
