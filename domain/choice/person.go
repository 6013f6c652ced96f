package choice

var (
	people = newPhrases(`son|daughter|child|children|kid|kids|baby|boy|girl|toddler|mother|mom|mum|father|dad|parent|parents|wife
		husband|spouse|partner|brother|sister|grandmother|grandma|grandfather|grandpa|granny|grandson|granddaughter
		grandchild|aunt|uncle|niece|nephew|cousin|friend|girlfriend|boyfriend|colleague|coworker|neighbor|neighbour|boss
		roommate|relative|family member|year old|sons|daughters|mothers|moms|mums|fathers|dads|wifes|husbands|childs|friends
		儿子|女儿|闺女|孩子|小孩|娃|宝宝|妈|妈妈|母亲|爸|爸爸|父亲|爹|娘|父母|爸妈|老婆|老公|妻子|丈夫|太太|先生|爱人|媳妇|老伴|对象|哥|哥哥
		姐|姐姐|弟|弟弟|妹|妹妹|爷爷|奶奶|外公|外婆|姥姥|姥爷|孙子|孙女|外孙|外孙女|公公|婆婆|岳父|岳母|叔叔|阿姨|舅舅|姑姑|侄子|侄女|朋友
		男朋友|女朋友|同事|同学|邻居|室友|亲戚|家人|家里人|家属|老人|别人|他人|其他人|另一个人|他|她|他们`)
	strangers  = newPhrases(`him|her|them|someone|somebody|another person`)
	owners     = newPhrases(`my|our|a|an|the|his`)
	qualifiers = newPhrases(`little|young|younger|youngest|old|older|elder|eldest|elderly|sick|best|good|step|teenage
		我|我们|的|家|家里|一个|一位|个|小|大|老|表|堂`)

	acts = newPhrases(`book|booking|reserve|register|schedule|order|pay|pick|choose|take|get|make|find|cancel|confirm|hold
		appointment|挂|约|预|订|定|选|报|办|买|查|找|看|交|缴|付|取|退|改|排|要|确认|登记|申请|安排`)
	enrolling = newPhrases(`book|register|sign up|sign|schedule|enrol|enroll`)
	needing   = newPhrases(`needs a|needs an|needs to see|needs to book|wants a|wants an|wants the|wants to see|wants to book
		would like a|would like an|would like the|will take the`)
	// notOnBehalf holds the words after which "for my son" tells a story or asks advice.
	notOnBehalf = newPhrases(`not|not for|isnt|wait|waiting|waited|care|cares|caring|cook|cooking|cooked|work|working|worried|safe
		bad|dangerous|contagious|normal|hard|difficult|thanks|sorry`)
	pastDeeds     = newPhrases(`bought|cooked|carried|lifted|brought|cared`)
	questionStart = newPhrases(`what|whats|which|who|why|how|when|where|is|are|does|do|should|will`)

	onBehalf    = newPhrases(`给|帮|替|为|代|代替|帮助|带|陪`)
	notServing  = newPhrases(`不|不是|不用|不要|别|因|以|认|作|成|传|染|交|发|电话`)
	hanAdverbs  = newPhrases(`也|再|先|来|去|还|帮忙`)
	hanWishes   = newPhrases(`要|想|想要|需要`)
	hanQuestion = newPhrases(`?|吗|呢|么|哪`)
)

// forOtherPerson looks for a request on somebody else's behalf anywhere in an utterance.
func forOtherPerson(t tokens) bool {
	for clause := range t.clauses {
		aside := (questionStart.startsAt(clause, 0) || pastDeeds.in(clause)) && !acts.in(clause)
		for i, token := range clause {
			if isHanzi(token) && hanForOther(clause, i) || !aside && englishForOther(clause, i) {
				return true
			}
		}
	}
	return false
}

func englishForOther(t tokens, i int) bool {
	switch t[i] {
	case "behalf":
		own := t.is(i-1, "my", "own") || t.at(i+1) == "of" && t.is(i+2, "me", "myself")
		return !own
	case "for":
		return !notOnBehalf.endsAt(t, i) && (strangers.startsAt(t, i+1) || ownedPerson(t, i+1) > i+1 || people.startsAt(t, i+1))
	case "my":
		end := ownedPerson(t, i)
		return end > i && (enrolling.endsAt(t, i) || needing.startsAt(t, end))
	}
	return false
}

// ownedPerson reads "my son" or "our five year old daughter", and returns its end.
func ownedPerson(t tokens, i int) int {
	start := owners.end(t, i)
	if start == i {
		return i
	}
	_, start = cardinal(t, start)
	if end := person(t, start); end > start {
		return end
	}
	return i
}

func person(t tokens, i int) int {
	for start := i; start < i+6; {
		if end := people.end(t, start); end > start {
			return people.skip(t, end)
		}
		next := qualifiers.end(t, start)
		if next == start {
			break
		}
		start = next
	}
	return i
}

func hanForOther(t tokens, i int) bool {
	if start := onBehalf.end(t, i); start > i && !notServing.endsAt(t, i) {
		end := person(t, start)
		if end == start {
			return false
		}
		next := t.skip(hanAdverbs.skip(t, end), "的")
		return acts.startsAt(t, next) || next == len(t) || t.is(next, "吧", "啊", "问")
	}
	if end := person(t, i+1); i == 0 && t[i] == "是" && end > i+1 {
		return acts.startsAt(t, end) && !hanQuestion.in(t) && !t.is(end+1, "我", "的")
	}
	// 我妈想约 asks for her; 我妈要我来 and 我妈要看什么 do not.
	if end := people.end(t, i); end > i {
		wish := hanAdverbs.skip(t, end)
		next := hanWishes.end(t, wish)
		return next > wish && (acts.startsAt(t, next) || t.at(next) == "第") && !hanQuestion.within(t, next, next+8)
	}
	return false
}
