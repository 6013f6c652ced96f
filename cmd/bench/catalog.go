package main

// catalogHead ends inside the tool's entry, for toolTail to complete.
const catalogHead = `egress:
  allow: [127.0.0.1]
clients:
  - id: bench
    tenant: bench
    secret: ${BENCH_SECRET}
    scopes: [turns, commands]
    tools: [book]
tools:
  - name: book
    tenant: bench
    description: Book an appointment
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}`

// plainCall is the default protocol.
const plainCall = `
      http: {url: "${BENCH_STUB_URL}", timeout: 10s}
`

// mappedCall takes the body, the outcome and the result through CEL.
const mappedCall = `
      http: {url: "${BENCH_STUB_URL}` + codedPath + `", timeout: 10s, body: '{"patId": subject, "srcId": args.slotId}'}
      succeeded: response.body.code == 0
      failed: response.body.code in [1001, 1002]
      result: response.body.data
      reason: response.body.msg
`

func bookCatalog(l level, call string) string { return catalogHead + toolTail(l, call) }

func toolTail(l level, call string) string { return "\n    risk: " + string(l) + "\n    call:" + call }
