const en = {
  title: "Demo hospital", other: "中文", textOnly: "Text only", drop: "Drop my connection", restart: "Start over",
  welcome: "How can I help you today?",
  intro: "Find an appointment or pay a bill. Nothing is booked or paid until you confirm it.",
  suggestChief: "A chief physician in respiratory medicine tomorrow", suggestSkin: "An appointment in dermatology", suggestBill: "I want to pay a bill",
  message: "Your message", placeholder: "Type what you need…", send: "Send", you: "You said:", agent: "The assistant said:",
  thinking: "Thinking…", options: "Options", chosen: "Your choice", trace: "View trace", newTab: "(opens in a new tab)",
  confirm: "Confirm", cancel: "Cancel", left: "Time left to confirm", retry: "Try again",
  armed: "The connection will drop in the middle of the next answer.",
  down: "Connection lost. Reconnecting…", resumed: "Connection dropped and resumed. Nothing was lost.",
  stopped: "This answer was stopped.",
  PREPARED: "Please confirm", CONFIRMED: "Working on it…", EXECUTING: "Working on it…", SUCCEEDED: "All done", FAILED: "This was not done",
  UNKNOWN: "Checking with the hospital…", REJECTED: "Cancelled. Nothing was done", EXPIRED: "Not confirmed in time. Nothing was done",
  doubt: "Its answer did not arrive. Please do not try again: the outcome will appear here.",
  signedOut: "This tab is not signed in. Open the terminal link that countersign demo printed when it last started.",
  unreachable: "The service cannot be reached. Nothing is lost, and nothing will be done twice.",
  stale: "Those options are out of date. Please search again.", refused: "That was not accepted.",
};

/** @type {typeof en} */
const zh = {
  title: "演示医院", other: "English", textOnly: "纯文本", drop: "断开我的连接", restart: "重新开始",
  welcome: "您好，需要办理什么？",
  intro: "可以挂号或缴费。在您确认之前，不会预约，也不会扣费。",
  suggestChief: "明天呼吸科主任医师", suggestSkin: "我想挂皮肤科的号", suggestBill: "我要缴费",
  message: "您的消息", placeholder: "请输入您的需求…", send: "发送", you: "您说：", agent: "助手说：",
  thinking: "正在思考…", options: "可选项", chosen: "已选", trace: "查看链路", newTab: "（在新标签页打开）",
  confirm: "确认", cancel: "取消", left: "剩余确认时间", retry: "重试",
  armed: "连接将在下一次回答的中途断开。",
  down: "连接已断开，正在重连…", resumed: "连接曾中断，已自动续上，内容没有丢失。",
  stopped: "这次回答已中止。",
  PREPARED: "请确认", CONFIRMED: "正在办理…", EXECUTING: "正在办理…", SUCCEEDED: "办理成功", FAILED: "未能办理",
  UNKNOWN: "正在向医院核实…", REJECTED: "已取消，未办理", EXPIRED: "未及时确认，未办理",
  doubt: "暂未收到医院的答复。请不要重复办理，结果会显示在这里。",
  signedOut: "此标签页尚未登录。请打开 countersign demo 最近一次启动时打印的终端链接。",
  unreachable: "暂时连不上服务。内容不会丢失，也不会重复办理。",
  stale: "这些选项已过期，请重新查询。", refused: "请求未被接受。",
};

/** @typedef {typeof en} Words */
export const languages = { en, zh };
