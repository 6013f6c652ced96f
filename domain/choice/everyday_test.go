package choice_test

import "testing"

// everyday is speech as people produce it, with hesitation, repetition and no punctuation. It is model-labelled.
var everyday = table{
	pick(1): `那就第一个吧|嗯我选第一个好了|第一个就可以了|帮我约一下甲医生|早上八点的那个吧|就最早的那个|我要一号|第一位医生|排第一的那个|甲医生吧谢谢啊
		um I guess the first one|let's go with number 1|first one's fine|I'll go for the 8am|the top one please|Alpha please
		just give me the first one|eight o'clock works for me|I'd like to book with Dr. Alpha|the very first one`,
	pick(2): `第二个第二个|呃那个第二个吧|给我来第二个|我想挂乙医生的号|九点半的吧|麻烦帮我订九点半的|第二个挺好的就它了|就乙医生吧|二号吧|选2|我觉得第二个不错就这个吧
		把第二个给我约上|第二个帮我约一下|要乙医生上午的|第二个选项|9点半可以|那我就选第二个了哈
		yeah the second one|okay so number two then|2nd|I think I'll take Dr. Bravo|9:30 sounds good to me|second one, thanks so much
		the nine thirty with Dr. Bravo|sign me up for the second one|go ahead and book the second one|option two is perfect
		Dr. Bravo's 9:30|the middle one|let's try the second one|the second one please book it`,
	pick(3): `最后那个吧|下午两点那个好了|换成第三个|6号下午的|一月六号丙医生|第三个吧麻烦你|下午2:00|还是要最后一个|我选择丙医生|两点钟的
		actually make it the third one|the 2 o'clock|last one|Jan 6 at 2pm|I'll take the afternoon slot|three please|3rd option
		Charlie at two|I would like the one on January 6|switch me to the third one`,
	unclear: `第五个吧|第一个或者第三个都行|上午的那个|5号的|甲医生下午两点|number seven please|either the first or the second|that one please|the first one at 2pm|1 and 3`,
	other: `第二个太晚了|第二个多少钱|除了第一个都行|别选第三个|第二个医生怎么样|九点半我来不了|乙医生是男的女的|我咳嗽三天了|先看看第二个|有没有下午的|第一次来|上次就是乙医生
		等一下|再早一点|第二个还有号吗|我不太确定|确认之前我想问一下|我儿子说这里不错
		anything but the first one|is the second one available|how much is number two|the second one is too late|I saw Dr. Bravo last time
		tell me more about the third one|hold on a second|9:30 doesn't work|maybe the second one|first I have a question|give me one second
		I've had it for two days|can I cancel later|I can't confirm yet|my wife recommended Dr. Bravo|I bought medicine for my son and caught his cold`,
	confirm: `嗯确认|对，确认|确认吧|是的我确认|确定了|Yes I confirm.|ok confirm please|yep, confirmed`,
	reject:  `取消吧|那算了|不要了谢谢|帮我取消一下|oh never mind|no cancel it please|just cancel it`,
	assent:  `好的好的|嗯好|行啊|yeah sure|okay thanks`,
	resume:  `继续吧|我们继续刚才的预约|接着刚才的|let's get back to my booking|continue please`,
	otherPerson: `我想给我家孩子挂个号|帮我老公也约一个|不是我，是我妈看|我是替朋友来的|给老人约的|I need an appointment for my little girl
		this is for my dad actually|can you book my husband in too|it's not for me it's for my mum|I'm calling on my mother's behalf`,
}

func TestEverydaySpeech(t *testing.T) { everyday.check(t, slots) }
