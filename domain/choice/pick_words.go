package choice

// role is what a filler does in a pick, which also says where it may stand.
type role int

const (
	pause role = iota
	// opener and verb come before a reference in their clause.
	opener
	verb
	// greeting may address somebody by name, so a name after it needs a verb.
	greeting
	// request is a question in form, which "please" turns into an order.
	request
	// link leads on to a reference, and suffix follows one.
	link
	suffix
	// pointer stands for a candidate. A pronoun does so only after a verb, since it is also how people hesitate.
	pointer
	pronoun
	// closer comes once there is a reference.
	closer
	// order is a verb that follows its object.
	order
	alternative
	// doubt turns what came before into a question.
	doubt
)

// fillers is every word that a pick may hold beside its references. It has no negation, question word or condition:
// those fail to parse. Of two equally long matches that may stand in a place, the earlier wins.
var fillers = []struct {
	role  role
	words phrases
}{
	{doubt, newPhrases(`对吧|是吧|可以吧|行吧|好吧|right|yeah`)},
	{pause, newPhrases(`,|um|umm|uh|er|erm|hmm|嗯|呃|额`)},
	{alternative, newPhrases(`or|and|/|或|或者|或是|还是|和|跟`)},
	{suffix, newPhrases(`one|s|option|choice|slot|time|time slot|appointment|on the list|in the list|的|号|选项|时间|时段|时间段`)},
	{closer, newPhrases(`please|pls|plz|thanks|thx|thank you|thanks a lot|thank you very much|thanks so much|thank you so much|to me
		cheers|then|for me|instead
		I think|I guess|it is|s fine|s good|is fine|is good|is ok|is okay|is great|is perfect|is best|works|works best|suits me|will do
		would be good|would be great|would be fine|would be perfect|will be fine|sounds good|sounds great|looks good
		吧|啊|呀|啦|了|哈|哦|咯|喽|好了|好的|就好|就行|就可以|就成|可以|可以的|行|挺好|比较好|合适|比较合适|谢谢|谢谢你|谢谢您|多谢|谢了
		麻烦了|麻烦你|麻烦您|麻烦你了|麻烦您了|都行|都可以`)},
	{order, newPhrases(`约上|订上|挂上|约一下|订一下|挂一下|预约一下|预订一下`)},
	{pointer, newPhrases(`that one|this one|这个|这位|这一个|那位|那一个|就它|就他|就她|就这个|book it`)},
	{pronoun, newPhrases(`it|that|this|那个|它|他|她`)},
	{verb, newPhrases(`take|pick|choose|select|book|book me|book me in|book me in for|book me for|reserve|hold|confirm|give me
		get me|go with|go for|put me down for|make it|make that|switch to|change to|change it to|I want|I need|I prefer
		I'd prefer|I would prefer|I'd like|I would like|I'll have|I will have|I'll do|let's do|let's say|I like the
		let's try|lets do|switch me to|sign me up for
		要|选|选择|就|就是|约|预约|订|定|预订|预定|挂|来|换|换成|改|改成|改为|确认|确定|给我`)},
	{request, newPhrases(`can I have|can I get|can I|could I have|could I get|could I|may I have|can you|could you`)},
	{greeting, newPhrases(`hi|hello|hey|thanks|thank you|你好|您好|谢谢`)},
	{opener, newPhrases(yesWords, `please|well|so|oh|ah|then|just|actually|great|fine|right|I|I'll|I will|I'd|I think|I guess
		I mean|either|go ahead and|let's|lets|let me|we'll|I want to|I'd like to|I would like to|I'm going to|I'm gonna
		我|我们|想|那|那么|还是|请|帮我|帮忙|麻烦|麻烦你|麻烦您|一下|哦|噢|啊|先|决定|觉得|把|排`)},
	{link, newPhrases(`the|the very|the one|at|on|with|在|帮我|给我|不错`)},
}

// wanting holds the verbs after which a number in words is as likely to be a quantity.
var wanting = newPhrases(`want|need|take|have|book|like|get|me|reserve|hold|for|just`)
