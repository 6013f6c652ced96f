package privacy

import "strings"

var (
	inMailbox = alnumOr("._%+-")
	inDomain  = alnumOr(".-")
)

func findEmails(spans []span, text string) []span {
	for sign := 0; ; sign++ {
		next := strings.IndexByte(text[sign:], '@')
		if next < 0 {
			return spans
		}
		sign += next
		from := sign
		for inMailbox(at(text, from-1)) {
			from--
		}
		domain := strings.TrimRight(text[sign+1:skip(text, sign+1, inDomain)], ".-")
		if dot := strings.LastIndexByte(domain, '.'); from < sign && dot > 0 && skip(domain, dot+1, isLetter) > dot+2 {
			spans = append(spans, span{from, sign + 1 + len(domain), Email})
		}
	}
}
