export CGO_ENABLED = 0

VERSION ?= $(shell git describe --tags --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/helmright/helmright/pkg/internal/command.version=$(VERSION)
# The slowest packages come first, so that the others run beside them.
PACKAGES ?= ./pkg/internal/e2e/... ./...

# make lint runs go vet. Collecting less garbage saves time in the linker, the tests and their servers.
GO_TEST := GOGC=300 go test -vet=off -ldflags '-s -w' -timeout 30m

# These link the cloud SDKs, whose link and race build would take as long as all the rest. They only wrap those libraries.
WITH_CLOUD_SDKS := /cmd/|/pkg/cli$$|/secrets/stores$$|/remote/getter$$
ON_CLUSTERS := /e2e/(deploy|helm)$$|/dev/guides$$

# The product's packages that start goroutines or guard shared state.
CONCURRENT = $(shell grep -rlE --include '*.go' --exclude '*_test.go' --exclude-dir dev \
	'^[[:space:]]*go |sync\.(Mutex|RWMutex|Map|WaitGroup)|"sync/atomic"|/x/sync/|/internal/once"' ./pkg | xargs -n 1 dirname | sort -u)

.PHONY: help build demo quick test race lint bench docs completions servers controllers tools clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/helmright
	go build -ldflags '$(LDFLAGS)' -o bin/helmright ./cmd/helmright

demo: controllers ## Install, change, break, heal and roll back releases on a throwaway cluster
	@go run ./pkg/internal/dev/demo examples

quick: ## Run the tests that need no cluster and no cloud SDK; PACKAGES=... picks some
	$(GO_TEST) -short -p 4 $$(go list $(PACKAGES) | grep -Ev '$(WITH_CLOUD_SDKS)|$(ON_CLUSTERS)')

test: tools ## Run all tests, those on a real cluster included; PACKAGES=... picks some
	$(GO_TEST) -p 2 $(PACKAGES)

# Many tests run helmright as a child process, and by default each would sleep a second before it exits.
race: export CGO_ENABLED = 1
race: export GORACE = atexit_sleep_ms=0
race: tools ## Run the concurrent packages and the tests in .ci/raced-tests under the race detector (needs a C compiler)
	@for name in $$(grep '^Test' .ci/raced-tests); do \
		grep -rq "^func $$name(" pkg/internal/e2e || { echo ".ci/raced-tests names $$name, which does not exist" >&2; exit 1; }; \
	done
	$(GO_TEST) -race -run "^($$(grep '^Test' .ci/raced-tests | paste -s -d '|' -))$$" ./pkg/internal/e2e/...
	$(GO_TEST) -race -p 3 $$(go list $(CONCURRENT) | grep -Ev '$(WITH_CLOUD_SDKS)')

# The linter caches findings with their paths, so a cache shared with another checkout reports that checkout's files.
# govet and staticcheck analyse all that a package imports, which for the cloud SDKs takes ten minutes. go vet still covers those packages.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache
lint: export GOGC = 300
lint: ## Run go vet and golangci-lint on all code and tests
	@.ci/fetch linter
	go vet ./...
	.tools/bin/golangci-lint run $$(go list -f '{{.Dir}}' ./... | grep -Ev '$(WITH_CLOUD_SDKS)')
	.tools/bin/golangci-lint run --disable govet,staticcheck $$(go list -f '{{.Dir}}' ./... | grep -E '$(WITH_CLOUD_SDKS)')

bench: build tools ## Measure helmright beside Helm and the helmfile on PATH; BENCH=-help lists the options
	@go run ./pkg/internal/dev/bench -helmright bin/helmright $(BENCH)

docs: servers ## Write the generated pages and schemas anew
	UPDATE=1 $(GO_TEST) -count 1 -run IsCurrent $$(grep -rl --include '*_test.go' 'func Test.*IsCurrent' ./pkg | xargs -n 1 dirname | sort -u)

completions: build ## Write the shell completions to bin/completions
	mkdir -p bin/completions
	for shell in bash zsh fish powershell; do bin/helmright completion $$shell >bin/completions/helmright.$$shell || exit; done

servers: ## Fetch etcd and kube-apiserver into .tools
	@.ci/fetch servers

controllers: servers ## Fetch the controller manager and the scheduler too
	@.ci/fetch controllers

tools: controllers ## Fetch Helm 3, Helm 4 and PostgreSQL too
	@.ci/fetch helm
	@.ci/fetch postgres

clean: ## Remove what was built and fetched
	rm -rf bin dist .tools
