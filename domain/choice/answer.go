package choice

const yesWords = `yes|yeah|yep|yup|ok|okay|sure|alright|all right|好|好的|好吧|好啊|好呀|好嘞|是的|对|对的|可以|可以的|行|行吧|嗯|没问题|没错`

var (
	yeses   = newPhrases(yesWords)
	thanks  = newPhrases(`please|thanks|thank you|吧|谢谢|谢谢你|谢谢您`)
	assents = newPhrases(yesWords, `fine|right|correct|of course|go ahead|sounds good|that's fine|that's right|that works
		that's correct|great|perfect|do it|book it|uh huh|是|是啊|对啊|行啊|可以啊|恩|当然|就这样`)

	// "Please confirm" and 请确认 are missing because the engine says them, and a microphone may hear it.
	confirmations = newPhrases(`confirm|confirmed|I confirm|confirm it|confirm that|I confirm it|I confirm that
		I want to confirm|confirm booking|confirm the booking|confirm my booking|confirm the appointment
		confirm the reservation|confirm order|confirm the order|confirm payment|confirm the payment
		确认|确定|我确认|我确定|确认确认|确认预约|确定预约|确认预订|确认办理|确认提交|确认下单|确认支付|确认无误|确认了|确定了`)
	rejections = newPhrases(`cancel|cancel it|cancel that|cancel this|please cancel|please cancel it|I want to cancel
		I'd like to cancel|do not confirm|don't confirm|I do not confirm|I don't confirm|don't book it|do not book it
		never mind|nevermind|forget it|reject|no cancel it|no cancel that
		取消|我要取消|我想取消|我取消|请取消|帮我取消|帮我取消一下|取消一下|给我取消|取消掉|取消取消|不确认|我不确认|不要了|我不要了|算了|还是算了
		不约了|不订了|不办了|先不约了|先不要了|算了不要了|不要了取消|算了取消`)

	// A "no" needs its pause: without one, 不，取消 is 不取消, which means the opposite.
	beforeRejecting = newPhrases(`no,|nope,|no thanks,|actually,|actually|oh,|oh|just|那|那就|不，|不了，|不用了，|不要，|不要了，|算了，`)
)

// answer reads a whole phrase that replies to a request for confirmation.
func answer(t tokens) Intent {
	start := 0
	for yeses.startsAt(t, start) {
		start = t.skip(yeses.end(t, start), ",")
	}
	switch {
	case endsWith(t, start, confirmations):
		return Confirm
	case endsWith(t, start, rejections), endsWith(t, beforeRejecting.end(t, 0), rejections):
		return Reject
	case isAssent(t):
		return Assent
	}
	return Other
}

// endsWith reports whether all that is left from start is one phrase of a list, and thanks.
func endsWith(t tokens, start int, list phrases) bool {
	i := list.end(t, start)
	if i == start {
		return false
	}
	for thanks.startsAt(t, t.skip(i, ",")) {
		i = thanks.end(t, t.skip(i, ","))
	}
	return i == len(t)
}

func isAssent(t tokens) bool {
	for i := assents.end(t, 0); i > 0; {
		if i = t.skip(i, ","); i == len(t) {
			return true
		}
		end := max(assents.end(t, i), thanks.end(t, i))
		if end == i {
			break
		}
		i = end
	}
	return false
}
