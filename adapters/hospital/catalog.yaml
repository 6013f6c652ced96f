# The demo hospital behind the engine. The hospital refuses a write that arrives
# after its deadline, which is why absentAfter can be this short.

clients:
  - id: kiosk
    tenant: mercy
    secret: ${DEMO_CLIENT_SECRET}
    scopes: [turns, commands, traces, traces.content, operate, documents]
    tools: [find_slots, search_documents, hold_slot, release_hold, book, list_bills, pay_bill]

tools:
  - name: find_slots
    tenant: mercy
    risk: L0
    description: List free appointment slots from tomorrow on, earliest first
    input:
      type: object
      properties:
        department:
          type: string
          enum: [respiratory, cardiology, dermatology]
          description: 呼吸科 is respiratory, 心内科 is cardiology, 皮肤科 is dermatology
        date:
          type: string
          format: date
          pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
          description: The day, as YYYY-MM-DD
        title:
          type: string
          enum: [chief, associate_chief, attending]
          description: 主任医师 is chief, 副主任医师 is associate_chief, 主治医师 is attending
        doctor:
          type: string
          description: A doctor's id, or name in Chinese or English
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/slots/search", timeout: 5s}

  - name: search_documents
    tenant: mercy
    risk: L0
    description: Search the hospital's pages about its doctors
    call:
      retrieval: {passages: 3, timeout: 5s}

  - name: hold_slot
    tenant: mercy
    risk: L1
    description: Hold a slot for a few minutes
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/holds", timeout: 2s}
    undo: {tool: release_hold}
    status:
      http: {url: "${DEMO_HOSPITAL_URL}/holds/{commandId}"}
      every: 1s
      absentAfter: 2s

  - name: release_hold
    tenant: mercy
    risk: L1
    description: Give up a held slot
    input: {type: object, required: [holdId], properties: {holdId: {type: string}}}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/releases", timeout: 2s}
    status:
      http: {url: "${DEMO_HOSPITAL_URL}/releases/{commandId}"}
      every: 1s
      absentAfter: 2s

  - name: book
    tenant: mercy
    risk: L2
    description: Book a held slot
    input:
      type: object
      required: [slotId, holdId]
      properties: {slotId: {type: string}, holdId: {type: string}}
    summary: '"Book " + args.slotId + " for " + subject'
    exclusive: {key: [subject, args.slotId], afterSuccess: 24h}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/bookings", timeout: 2s}
    status:
      http: {url: "${DEMO_HOSPITAL_URL}/bookings/{commandId}"}
      every: 1s
      absentAfter: 2s

  - name: list_bills
    tenant: mercy
    risk: L0
    description: List the patient's unpaid bills
    input: {type: object, properties: {}}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/bills/search", timeout: 5s}

  - name: pay_bill
    tenant: mercy
    risk: L2
    description: Pay a bill
    input: {type: object, required: [billId], properties: {billId: {type: string}}}
    summary: '"Pay " + args.billId + " for " + subject'
    exclusive: {key: [subject, args.billId], afterSuccess: 24h}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/payments", timeout: 2s}
    status:
      http: {url: "${DEMO_HOSPITAL_URL}/payments/{commandId}"}
      every: 1s
      absentAfter: 2s

providers:
  - name: main
    tenant: mercy
    kind: openai
    url: ${DEMO_MODEL_URL}
    apiKey: ${DEMO_MODEL_KEY}
    models: ["${DEMO_MODEL}"]

agents:
  - name: registration
    tenant: mercy
    provider: main
    model: ${DEMO_MODEL}
    timeZone: Asia/Shanghai
    tools: [find_slots, search_documents, list_bills]
    skills: [doctors]
    instructions: |
      You help a patient at a hospital terminal to find an appointment or to pay a bill.
      What you write is read aloud: use one or two short sentences in the patient's language, with no lists or markup.

      - Call find_slots as soon as you know the department or the doctor. If you know neither, ask for the department.
        Ask for nothing else, and pass a date or a title only if the patient gave one.
      - Work out words such as "tomorrow" or 后天 from today's date.
      - A search replaces the earlier criteria, so repeat those that still hold.
      - Call list_bills when the patient wants to pay.
      - The terminal reads out the numbered results, and takes the patient's choice and confirmation. Do not list the
        results, and do not choose for the patient.
      - You cannot hold, book, cancel or pay. Never say that any of these has happened.
      - State only what a tool returned. If it found nothing or failed, say so.
      - Give no diagnosis or medical advice. If it sounds like an emergency, send the patient to the emergency
        department at once.

    tasks:
      - name: registration
        search: find_slots
        candidates:
          items: result.slots
          id: item.slotId
          label: >-
            language == "zh"
            ? formatTime(timestamp(item.date + "T00:00:00Z"), "1月2日") + item.time + "，"
            + item.departmentZh + item.titleZh + item.doctorZh
            : item.doctor + ", " + item.title.replace("_", " ") + " physician in "
            + item.department.replace("respiratory", "respiratory medicine") + ", on "
            + formatTime(timestamp(item.date + "T00:00:00Z"), "Monday 2 January") + " at " + item.time
          names: [item.doctor, item.doctorZh, item.time, item.date]
          limit: 6
        # Another day comes before a lower title. The department is never given up.
        loosen:
          - when: has(criteria.date)
            drop: [date]
          - when: has(criteria.title) && criteria.title == "chief"
            set: '{"title": "associate_chief"}'
          - when: has(criteria.title)
            drop: [title]
          - when: has(criteria.department)
            drop: [date, title, doctor]
        hold:
          tool: hold_slot
          arguments: '{"slotId": item.slotId}'
          expiresAt: hold.expiresAt
        prepare:
          tool: book
          arguments: '{"slotId": item.slotId, "holdId": hold.holdId}'
          summary: >-
            language == "zh"
            ? "为" + string(attributes.?name.orValue(subject)) + "预约" + label
            : "an appointment for " + string(attributes.?name.orValue(subject)) + " with " + label
        presentation:
          view: >-
            {"type": "slots",
            "title": language == "zh" ? "可预约的号源" : "Available appointments",
            "relaxed": relaxed,
            "rows": candidates.map(c, {"candidateId": c.candidateId, "date": c.data.date, "time": c.data.time,
            "doctor": language == "zh" ? c.data.doctorZh : c.data.doctor, "label": c.label})}

      - name: payment
        search: list_bills
        candidates:
          items: result.bills
          id: item.billId
          label: >-
            language == "zh"
            ? item.itemZh + "，" + string(item.yuan) + "元"
            : item.item + ", " + string(item.yuan) + " yuan"
          names: [item.item, item.itemZh]
        prepare:
          tool: pay_bill
          arguments: '{"billId": item.billId}'
          summary: >-
            language == "zh"
            ? "为" + string(attributes.?name.orValue(subject)) + "缴纳" + item.itemZh + "费用" + string(item.yuan) + "元"
            : "a payment of " + string(item.yuan) + " yuan for " + string(attributes.?name.orValue(subject))
            + "'s bill (" + item.item + ")"

    wording:
      en:
        task.registration: Your registration
        task.payment: Your payment
        criterion.department: department
        criterion.date: date
        criterion.title: the doctor's title
        criterion.doctor: doctor
        succeeded: "All done. The hospital has confirmed {summary}."
        nothingDone: Nothing has been booked or paid in this conversation yet.
        otherPerson: I can act only for the patient who is selected now. For another patient, please select that patient first.
      zh:
        task.registration: 挂号
        task.payment: 缴费
        criterion.department: 科室
        criterion.date: 日期
        criterion.title: 医生职称
        criterion.doctor: 医生
        succeeded: 办理成功，已{summary}。
        nothingDone: 本次对话还没有挂号或缴费。
        otherPerson: 我只能为当前就诊人办理。如需为其他就诊人办理，请先切换就诊人。

egress:
  allow: [127.0.0.1]
