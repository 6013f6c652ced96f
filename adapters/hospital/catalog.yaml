# The demo hospital behind the engine. The hospital refuses a write that arrives
# after its deadline, which is why absentAfter can be this short.

clients:
  - id: kiosk
    tenant: mercy
    secret: ${DEMO_CLIENT_SECRET}
    scopes: [turns, commands, traces, traces.content, operate]
    tools: [find_slots, describe_doctor, hold_slot, release_hold, book]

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

  - name: describe_doctor
    tenant: mercy
    risk: L0
    description: Say what a doctor treats
    input:
      type: object
      required: [doctor]
      properties:
        doctor:
          type: string
          description: A doctor's id, or name in Chinese or English
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/doctors/describe", timeout: 5s}

  - name: hold_slot
    tenant: mercy
    risk: L1
    description: Hold a slot for a few minutes
    input: {type: object, required: [slotId], properties: {slotId: {type: string}}}
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/holds", timeout: 2s}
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
    call:
      http: {url: "${DEMO_HOSPITAL_URL}/bookings", timeout: 2s}
    status:
      http: {url: "${DEMO_HOSPITAL_URL}/bookings/{commandId}"}
      every: 1s
      absentAfter: 2s

egress:
  allow: [127.0.0.1]
