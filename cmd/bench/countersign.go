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

// mappedSystem is an L2 tool whose body, outcome and result go through CEL.
var mappedSystem = system{
	name:    "countersign-mapped",
	command: prepareAndConfirm,
	tool: `
    risk: L2
    call:
      http: {url: "${BENCH_STUB_URL}` + codedPath + `", timeout: 10s, body: '{"patId": subject, "srcId": args.slotId}'}
      succeeded: response.body.code == 0
      failed: response.body.code in [1001, 1002]
      result: response.body.data
      reason: response.body.msg
`,
}
