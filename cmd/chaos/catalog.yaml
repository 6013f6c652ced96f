egress: {allow: [127.0.0.1]}

clients:
  - {id: kiosk, tenant: mercy, secret: "${KIOSK_SECRET}", scopes: [turns, commands], tools: [find, hold, release, book, checked, seat, blind]}
  - {id: operator, tenant: mercy, secret: "${OPERATOR_SECRET}", scopes: [operate, admin]}

tools:
  - name: find
    tenant: mercy
    risk: L0
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/find"}}
  - name: hold
    risk: L1
    undo: {tool: release}
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/write/hold", timeout: "${TIMEOUT}"}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 300ms, absentAfter: 1ms}
  - name: release
    risk: L1
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    call: {http: {url: "${DOWNSTREAM}/write/release", timeout: "${TIMEOUT}"}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 300ms, absentAfter: 1ms}
  - name: book
    risk: L2
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    confirmWithin: "${CONFIRM_WITHIN}"
    call: {http: {url: "${DOWNSTREAM}/write/book", timeout: "${TIMEOUT}"}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 300ms, absentAfter: 1ms}
  # A check keeps the claim out of the confirmation's commit, so this one always goes through the shared queue.
  - name: checked
    risk: L2
    check: {http: {url: "${DOWNSTREAM}/check", timeout: "${TIMEOUT}"}}
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    confirmWithin: "${CONFIRM_WITHIN}"
    call: {http: {url: "${DOWNSTREAM}/write/checked", timeout: "${TIMEOUT}"}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 300ms, absentAfter: 1ms}
  - name: seat
    risk: L2
    exclusive: {key: [args.seat], afterSuccess: 24h}
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    confirmWithin: "${CONFIRM_WITHIN}"
    call: {http: {url: "${DOWNSTREAM}/write/seat", timeout: "${TIMEOUT}"}}
    status: {http: {url: "${DOWNSTREAM}/status/{commandId}"}, every: 300ms, absentAfter: 1ms}
  # With no status call, its doubts are left to operators.
  - name: blind
    risk: L2
    tenant: mercy
    input: {type: object, required: [ref], properties: {ref: {type: string}, fate: {type: string}, seat: {type: string}}}
    confirmWithin: "${CONFIRM_WITHIN}"
    call: {http: {url: "${DOWNSTREAM}/write/blind", timeout: "${TIMEOUT}"}}

providers:
  - {name: main, tenant: mercy, kind: openai, url: "${MODEL_URL}", models: [small]}

tenants:
  - {name: mercy, timeZone: "${ZONE}", budget: {day: {tokens: BUDGET_TOKENS}}}

workspaces:
  - {name: default, tenant: mercy, parameters: {maxOutputTokens: OUTPUT_TOKENS}}

agents:
  - name: desk
    tenant: mercy
    provider: main
    tools: [find]
    tasks:
      - name: booking
        search: find
        candidates: {items: result.slots, id: item.ref, label: '"Monday"'}
        hold: {tool: hold, arguments: '{"ref": item.ref}'}
        prepare: {tool: book, arguments: '{"ref": item.ref, "fate": item.fate}'}
