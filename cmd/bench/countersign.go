package main

// countersignSystem is an L2 tool on the default protocol.
var countersignSystem = system{
	name:    "countersign",
	command: prepareAndConfirm,
	tool: `
    risk: L2
    call:
      http: {url: "${BENCH_STUB_URL}", timeout: 10s}
`,
}
