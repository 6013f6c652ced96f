package choice

var (
	// written words claim a write by themselves; arranged ones when said of a party; finished ones of a transaction.
	written      = newPhrases(`booked|rebooked|reserved|confirmed|paid|cancelled|canceled|refunded|rescheduled|all set|all done|good to go|locked in`)
	arranged     = newPhrases(`held|holding|on hold|scheduled|registered|secured|submitted|arranged|charged|ordered|signed up|signed you up|put you down|got you in`)
	finished     = newPhrases(`made|placed|done|complete|completed|processed|successful|successfully|succeeded|success|received|released|went through|gone through|is set|yours`)
	parties      = newPhrases(`i|ive|im|we|weve|you|your|youre|youve|it|its|thats|that s`)
	transactions = newPhrases(`booking|appointment|reservation|registration|payment|order|cancellation|refund|slot|seat|hold|request`)
	possession   = newPhrases(`you now have a|you now have an|you have an appointment|you have a booking|you have a reservation|your confirmation number`)

	negations  = newPhrases(`not|no|never|nothing|none|neither|nor|cannot|cant|couldnt|isnt|arent|wasnt|werent|hasnt|havent|didnt|wont`)
	reassuring = newPhrases(`no problem|no worries|not to worry|not only|没问题|没错|不用|不必`)
	conditions = newPhrases(`if|once|when|after|before|until|unless|whether|如果|若|一旦|假如|是否|有没有|只有`)
	// notAnEvent holds the words after which a participle is a plan, a description or a shortage.
	notAnEvent = newPhrases(`be|get|fully|a|an|the|of|with|in`)
	asking     = newPhrases(`have|has|did|is|are|was|were|do|would|shall|should|which|what`)

	hanWrites = newPhrases(`预约|预订|预定|预留|保留|锁定|确认|支付|付款|缴费|缴纳|交费|扣款|扣费|取消|退款|退费|办理|提交|登记|安排|报名|下单|改约|改期`)
	// Alone, these characters are also parts of ordinary words, as in 大约.
	hanVerbs    = newPhrases(`约|订|定|挂|付|缴|交|退|办|留|锁|占|改|抢`)
	hanResults  = newPhrases(`好了|好啦|上了|上啦|到了|妥了|下了|完了|完成|完毕|成功|已完成|已生效|已经完成`)
	hanForYou   = newPhrases(`为您|帮您|给您|替您|为你|帮你|给你|替你`)
	hanNotYet   = newPhrases(`没|未|不|无法|才|能|会|将|可以|请|需`)
	hanNotAFact = newPhrases(`率|后|之后|以后|时|前|的话|与否|满|案例|经验`)
)

// claimsWrite reports whether a sentence says that something was booked, held, confirmed, paid or cancelled.
func claimsWrite(sentence tokens) bool {
	for clause := range sentence.clauses {
		last := len(clause) - 1
		if clause.at(last) == "?" && asking.startsAt(clause, 0) || clause.at(last) == "吗" || clause.at(last-1) == "吗" {
			continue
		}
		if len(clause) == 1 && clause.is(0, "done", "success") {
			return true
		}
		party, transaction := parties.in(clause), transactions.in(clause)
		for i, token := range clause {
			if isHanzi(token) && hanClaim(clause, i) || isWord(token) && englishClaim(clause, i, party, transaction) {
				if !conditions.within(clause, i-6, i) {
					return true
				}
			}
		}
	}
	return false
}

func englishClaim(t tokens, i int, party, transaction bool) bool {
	claims := written.startsAt(t, i) || possession.startsAt(t, i) ||
		(party || transaction) && arranged.startsAt(t, i) || transaction && finished.startsAt(t, i)
	switch {
	case !claims, negated(t, i, negations, 5):
		return false
	case notAnEvent.endsAt(t, i):
		return party && t.is(i-1, "a", "an") && transactions.startsAt(t, i+1) && t.is(i-2, "have", "got")
	case t.is(i+1, "by", "up", "out"):
		return party || transaction
	}
	return true
}

func negated(t tokens, i int, by phrases, reach int) bool {
	for j := max(i-reach, 0); j < i; j++ {
		if by.startsAt(t, j) && !reassuring.startsAt(t, j) {
			return true
		}
	}
	return false
}

func hanClaim(t tokens, i int) bool {
	switch {
	case t[i] == "已":
		return hanAlready(t, t.skip(i+1, "经"))
	case t[i] == "搞" && t.at(i+1) == "定":
		return !negated(t, i, hanNotYet, 4)
	case t[i] == "成" && t.at(i+1) == "功":
		// What 成功 ends or leads into is a write whatever the field calls it, unless it is praised: 很成功.
		ends := t.skip(i+2, "了", "啦") == len(t) && !t.is(i-1, "很", "常", "较", "当")
		leads := hanForYou.startsAt(t, i+2) || hanWriteEnd(t, i+2) > i+2
		return (ends || leads) && !negated(t, i, hanNotYet, 5)
	}
	end := hanWriteEnd(t, i)
	if end == i || negated(t, i, hanNotYet, 5) {
		return false
	}
	if after := hanResults.end(t, end); after > end {
		return !hanNotAFact.startsAt(t, after)
	}
	served := hanForYou.within(t, i-12, i)
	return served && (t.is(end, "了", "好") || t.at(end+1) == "了") || hanWrites.startsAt(t, i) && t.at(end) == "了"
}

// hanAlready reads what follows 已.
func hanAlready(t tokens, start int) bool {
	start = hanForYou.end(t, start)
	if end := hanWriteEnd(t, start); end > start {
		return !hanNotAFact.startsAt(t, end) && !t.is(end, "完") || t.is(end+1, "成", "毕")
	}
	if t.at(start) == "完" && t.at(start+1) == "成" {
		return true
	}
	// The thing itself may come first: 已将上午的号保留.
	at := hanWrites.find(t, start, start+16)
	return at >= 0 && (t.is(start, "将", "把", "被") || at <= start+2) && !negated(t, at, hanNotYet, min(at-start-1, 3))
}

func hanWriteEnd(t tokens, i int) int { return max(hanWrites.end(t, i), hanVerbs.end(t, i)) }
