package privacy

import (
	"slices"
	"strings"
)

// cue is what the words before a value say that it is.
type cue int

const (
	noCue cue = iota
	// filler may stand between a cue and its number.
	filler
	// ordinaryCue names a number that is nobody's identifier, such as an order's or a price.
	ordinaryCue
	phoneCue
	bankcardCue
	nationalCue
	// idCue is the bare word "id", which names the keys of records as well as people's papers.
	idCue
	// passwordCue names a secret that may be any word.
	passwordCue
	// codeCue names a secret of a few digits.
	codeCue
	// keyCue names a long secret, with words that also have everyday meanings.
	keyCue
	// schemeCue is an HTTP authentication scheme.
	schemeCue
)

var numberCues = newLexicon(map[cue]string{
	filler: "is|was|s|it|number|numbers|no|num|nr|me|him|her|us|at|on|my|号|码|号码|是|为|就是|改成|改为|换成|的|我|呢|啊",
	ordinaryCue: "order|order id|orderid|order_id|slot|slots|slot id|slotid|slot_id|invoice|receipt|tracking|serial|ticket|booking|reference|ref|" +
		"transaction|timestamp|price|amount|total|isbn|sku|$|¥|￥|€|£|订单|单号|流水|号源|编号|序列|发票|金额|价格|时间戳",
	phoneCue:    "phone|phones|telephone|cellphone|tel|mobile|cell|fax|whatsapp|call|dial|reach|my number|手机|电话|座机|固话|传真|联系方式|拨打|致电|我的号码",
	bankcardCue: "card|cards|cardno|creditcard|bankcard|visa|mastercard|amex|unionpay|卡",
	nationalCue: "ssn|social|social security|national id|nationalid|national_id|id card|idcard|idcardno|id_card|id number|idnumber|id_number|id no|idno|id_no|" +
		"identity|identity card|passport|hkid|aadhaar|sfz|sfzh|身份证|身分證|身份證|证件|护照|社保",
	idCue: "id",
})

var secretCues = newLexicon(map[cue]string{
	noCue:       "pagetoken|page_token|nexttoken|next_token",
	passwordCue: "password|passwords|passwd|pwd|passcode|passphrase|密码|密碼|口令",
	codeCue:     "pin|pin code|cvv|cvc|otp|verification code|security code|验证码",
	keyCue: "token|accesstoken|secret|credential|credentials|authorization|cookie|api key|apikey|api_key|api-key|access key|accesskey|access_key|" +
		"secret key|secretkey|secret_key|private key|privatekey|private_key|密钥|秘钥|令牌",
	schemeCue: "bearer|basic",
})

// lexicon holds words by their last byte, the longest first.
type lexicon [256][]word

type word struct {
	text string
	cue  cue
}

func newLexicon(words map[cue]string) *lexicon {
	var l lexicon
	for cue, list := range words {
		for text := range strings.SplitSeq(list, "|") {
			last := text[len(text)-1]
			l[last] = append(l[last], word{text, cue})
			slices.SortFunc(l[last], func(a, b word) int { return len(b.text) - len(a.text) })
		}
	}
	return &l
}

// ending returns the whole word, in any letter case, with which the text ends. The last part of a camelCase name is one.
func (l *lexicon) ending(text string) word {
	last := at(text, len(text)-1)
	if isUpper(last) {
		last |= ' '
	}
	for _, w := range l[last] {
		from := len(text) - len(w.text)
		if from < 0 || text[from]|' ' != w.text[0]|' ' || !strings.EqualFold(text[from:], w.text) {
			continue
		}
		if before := at(text, from-1); !isLetter(text[from]) || !isLetter(before) || isUpper(text[from]) && !isUpper(before) {
			return w
		}
	}
	return word{}
}

const (
	cueReach   = 64
	maxFillers = 5
)

// cueBefore reads back over punctuation and filler, as in `phone number is: `. A comma ends an ordinary cue's reach,
// so "about my order, 138…" is a phone number.
func cueBefore(text string) cue {
	text = text[max(0, len(text)-cueReach):]
	paused := false
	for range maxFillers {
		trimmed := strings.TrimRight(text, " \t\r\n:=#.,-_/\"'’(*")
		paused = paused || strings.ContainsAny(text[len(trimmed):], ",\n")
		w := numberCues.ending(trimmed)
		if w.cue == ordinaryCue && paused {
			break
		}
		if w.cue != filler {
			return w.cue
		}
		text = trimmed[:len(trimmed)-len(w.text)]
	}
	return noCue
}
