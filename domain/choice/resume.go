package choice

import "slices"

var (
	beforeResuming = newPhrases(yesWords, `,|please|now|so|anyway|let's|lets|I want to|I'd like to|那|请|我们|咱们|我|想|要|还是|现在|帮我`)
	resumeAlone    = newPhrases(`continue|resume|carry on|go on|go back|继续|接着来|接着办`)
	resumeWith     = newPhrases(`back to|go back to|get back to|return to|continue with|continue the|continue my|resume the
		resume my|resume with|carry on with|continue where|pick up where|continue booking|resume booking
		继续|回到|返回刚才|接着刚才|接着办`)
	notResuming = newPhrases(`,|not|no|dont|if|but|or|when|what|how|why|is|吗|呢|么|不|没|别|哪|几|多久|多少|啥|会|的话|还是|取消|了`)
)

// resumption reads a whole phrase that asks to go back, and returns what it would go back to.
func resumption(t tokens) (target tokens, ok bool) {
	start := beforeResuming.skip(t, 0)
	if endsWith(t, start, resumeAlone) {
		return nil, true
	}
	end := resumeWith.end(t, start)
	if end == start {
		return nil, false
	}
	target = t[end:]
	if comma := slices.Index(target, ","); comma > 0 && endsWith(target, comma+1, thanks) {
		target = target[:comma]
	}
	longest := 4
	if isHanzi(t[start]) {
		longest = 8
	}
	return target, len(target) > 0 && len(target) <= longest && !notResuming.in(target)
}
