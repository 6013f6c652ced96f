version: "3"

# Tests are built as a release is, so they try what is shipped, and share its build cache.
env:
  CGO_ENABLED: "0"
  GOFLAGS: -trimpath

vars:
  RESULTS: .tools/results
  GOTESTSUM: v1.13.0

tasks:
  demo:
    desc: Book an appointment at the demo hospital
    cmd: go run ./cmd/countersign demo --once

  test:
    desc: Run the tests
    cmds:
      - {task: suite, vars: {NAME: test, ARGS: ./...}}

  race:
    desc: Run every test under the race detector
    cmd: CGO_ENABLED=1 go test -race -timeout 30m ./...

  race-short:
    desc: The same for what CI has time for. It leaves out the pure domain, and the end-to-end tests that do one thing at a time
    cmds:
      - CGO_ENABLED=1 go test -race ./adapters/... ./commands/... ./contracts/... ./eventstore/... ./projections/...
      - CGO_ENABLED=1 go test -race -run '^Test(CMD(0[348]|1[124])|SYS08|REG1[35]|SSE0[2457]|GATE(0[4678]|1[02])|FLOW(07|09|1[06])|OPS(07_ARebuildU|09|10_OneTe)|Console_Replays)' ./cmd/e2e

  external:
    desc: Run the tests that need outside programs
    cmds:
      - {task: suite, vars: {NAME: external, ARGS: -tags external -run ^TestExternal ./cmd/e2e}}

  fuzz:
    desc: Run each fuzz target for TIME, or only those under DIR
    vars:
      TIME: '{{.TIME | default "30s"}}'
      DIR: '{{.DIR | default "."}}'
    cmd: |
      for found in $(grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' '{{.DIR}}' | sed 's/:func /:/' | sort); do
        echo "$found"
        go test "./$(dirname "${found%:*}")" -run '^$' -fuzz "^${found#*:}\$" -fuzztime '{{.TIME}}' {{.CLI_ARGS}}
      done

  faults:
    desc: Run the fault tests, with a short run of the harness
    cmds:
      - {task: suite, vars: {NAME: faults, ARGS: -tags chaos -parallel 12 ./cmd/chaos}}

  chaos:
    desc: Run 100,000 commands through 200 faults, and print the figures. Repeat a schedule with -- -seed N
    dir: cmd/chaos
    cmd: go test -tags chaos -timeout 0 -run '^TestChaos$' -seed 0 -commands 100000 -faults 200 -clients 192 -pause 0 {{.CLI_ARGS}}

  lint:
    desc: Vet and lint all code
    env:
      # The cache keeps absolute paths, so one shared with another checkout reports that one's files.
      GOLANGCI_LINT_CACHE: "{{.ROOT_DIR}}/.tools/lint-cache"
    cmds:
      # godox reads only Go.
      - "! git grep -nIwE 'TO(DO)|FIX(ME)' -- ':!*.md'"
      - go vet -tags external,chaos ./...
      - golangci-lint run --build-tags external,chaos ./...
      - go -C cmd/bench vet ./...
      - cd cmd/bench && golangci-lint run ./...

  generate:
    desc: Write the OpenAPI file, the JSON Schemas, the TypeScript types and the lifecycle diagram
    cmd: go generate ./...

  client:
    desc: Compile the TypeScript client, after npm ci in cmd/e2e/testdata/mcp
    cmd: cmd/e2e/testdata/mcp/node_modules/.bin/tsc -p contracts/typescript

  fresh:
    desc: Fail if a generated file or a go.mod is stale
    cmds:
      - go test ./cmd/internal/generate
      - go mod tidy -diff
      - go -C cmd/bench mod tidy -diff

  bench:
    desc: Measure commands beside the peers; -- --help lists the other modes
    dir: cmd/bench
    cmd: go run . {{.CLI_ARGS}}

  bench-wide:
    desc: Time every route, MCP tool, verb and console page, on usual and on large inputs
    cmd: go test ./cmd/e2e -run '^$' -bench Wide -benchtime 1x {{.CLI_ARGS}}

  dist:
    desc: Write archives and their checksums to dist. PLATFORMS=host builds only this machine's
    vars:
      VERSION:
        sh: echo "{{.VERSION | default "$(git describe --tags --always --dirty)"}}"
      PLATFORMS: '{{.PLATFORMS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64" | replace "host" (print OS "/" ARCH)}}'
    cmds:
      - rm -rf dist
      - for: {var: PLATFORMS}
        task: archive
        vars: {VERSION: "{{.VERSION}}", SYSTEM: "{{dir .ITEM}}", PROCESSOR: "{{base .ITEM}}"}
      - cd dist && $(command -v sha256sum || echo shasum -a 256) *.tar.gz > SHA256SUMS

  archive:
    internal: true
    requires:
      vars: [{name: SYSTEM, enum: [linux, darwin]}]
    vars:
      NAME: countersign_{{.VERSION}}_{{.SYSTEM}}_{{.PROCESSOR}}
    cmds:
      - >-
        CGO_ENABLED=0 GOOS={{.SYSTEM}} GOARCH={{.PROCESSOR}} go build -trimpath -o dist/countersign
        -ldflags '-s -X github.com/countersign-engine/countersign/cmd/internal/cli.stampedVersion={{.VERSION}}' ./cmd/countersign
      - git -c tar.umask=022 archive --prefix {{.NAME}}/ --add-file dist/countersign -o dist/{{.NAME}}.tar.gz HEAD README.md CHANGELOG.md docs
      - rm dist/countersign

  results:
    desc: Run the default, external and fault tests, and write docs/test-results.md even if some fail
    cmds:
      - rm -rf {{.RESULTS}}
      - |-
        failed=0
        for suite in test external faults; do {{shellQuote .TASK_EXE}} $suite || failed=1; done
        {{shellQuote .TASK_EXE}} results-page && exit $failed

  results-page:
    desc: Write docs/test-results.md from what the last test, external and faults left, as after task ci
    cmd: go run ./cmd/internal/results page {{.RESULTS}} docs/test-results.md

  suite:
    internal: true
    deps: [gotestsum]
    cmds:
      - mkdir -p {{.RESULTS}} && rm -f {{.RESULTS}}/{{.NAME}}.*
      - go run ./cmd/internal/results stamp {{.RESULTS}}/{{.NAME}}.stamp
      - .tools/bin/gotestsum --format-hide-empty-pkg --jsonfile {{.RESULTS}}/{{.NAME}}.json -- -count 1 {{.ARGS}}

  gotestsum:
    internal: true
    status: ["go version -m .tools/bin/gotestsum | grep 'gotestsum.{{.GOTESTSUM}}'"]
    cmd: GOBIN={{shellQuote .ROOT_DIR}}/.tools/bin go install gotest.tools/gotestsum@{{.GOTESTSUM}}

  ci:
    desc: Run every check
    cmds:
      - task: test
      - task: fresh
      - task: lint
      - task: external
      - task: faults
      - go -C cmd/bench test ./...
      - task: race-short
