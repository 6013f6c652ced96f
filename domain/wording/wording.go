// Package wording holds what the engine itself says to a user, in each language. An agent may reword any of it.
package wording

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Language is one that the engine speaks.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

// Phrase names something to say. Its text may hold placeholders, such as {label}.
type Phrase string

// The phrases.
const (
	Found          Phrase = "found"
	Loosened       Phrase = "loosened"
	NothingFound   Phrase = "nothingFound"
	Candidate      Phrase = "candidate"
	More           Phrase = "more"
	WhichOne       Phrase = "whichOne"
	ListChanged    Phrase = "listChanged"
	ListExpired    Phrase = "listExpired"
	Unavailable    Phrase = "unavailable"
	Holding        Phrase = "holding"
	Held           Phrase = "held"
	PleaseConfirm  Phrase = "pleaseConfirm"
	StillPending   Phrase = "stillPending"
	NothingDone    Phrase = "nothingDone"
	NothingMore    Phrase = "nothingMore"
	NothingPending Phrase = "nothingPending"
	Running        Phrase = "running"
	Succeeded      Phrase = "succeeded"
	Failed         Phrase = "failed"
	Unknown        Phrase = "unknown"
	Rejected       Phrase = "rejected"
	Expired        Phrase = "expired"
	AlreadyOpen    Phrase = "alreadyOpen"
	CannotGoAhead  Phrase = "cannotGoAhead"
	OtherPerson    Phrase = "otherPerson"
	Paused         Phrase = "paused"
	NotUnderstood  Phrase = "notUnderstood"
	LookupFailed   Phrase = "lookupFailed"
	Sorry          Phrase = "sorry"
)

type translations struct{ en, zh string }

var standard = map[Phrase]translations{
	Found:          {"Here is what I found.", "为您找到以下结果。"},
	Loosened:       {"Nothing matches exactly. These differ in {criteria}.", "没有完全符合条件的结果，以下结果放宽了{criteria}。"},
	NothingFound:   {"I found nothing that matches. Would you like to change something?", "没有找到符合条件的结果，要换个条件吗？"},
	Candidate:      {"{number}. {label}.", "第{number}个：{label}。"},
	More:           {"There are {count} more, if you narrow the search.", "另有{count}个结果，可以缩小范围再查。"},
	WhichOne:       {"Which one would you like? Please say its number.", "请问您选第几个？"},
	ListChanged:    {"The options have changed since you saw them.", "选项已经更新。"},
	ListExpired:    {"Those options have expired, so I searched again.", "刚才的结果已过期，我重新查了一遍。"},
	Unavailable:    {"I could not hold {label}.", "未能保留{label}。"},
	Holding:        {"I am still finding out whether {label} is held for you.", "正在核实是否已为您保留{label}。"},
	Held:           {"{label} is held for you.", "已为您保留{label}。"},
	PleaseConfirm:  {`Please confirm: {summary}. Say "confirm" or "cancel".`, "请确认：{summary}。请说“确认”或“取消”。"},
	StillPending:   {"This is not done yet, and waits for your confirmation: {summary}.", "以下事项尚未办理，等待您确认：{summary}。"},
	NothingDone:    {"Nothing has been arranged in this conversation yet.", "本次对话还没有办理任何事项。"},
	NothingMore:    {"Nothing further has been arranged.", "没有办理新的事项。"},
	NothingPending: {"Nothing is waiting for your confirmation.", "目前没有需要确认的事项。"},
	Running:        {"This is being carried out: {summary}.", "正在办理：{summary}。"},
	Succeeded:      {"Done: {summary}.", "已办理完成：{summary}。"},
	Failed:         {"This was not done: {summary}.", "未能办理：{summary}。"},
	Unknown:        {"It is not yet known whether this was done: {summary}. It is being checked, so please do not try again.", "结果正在核实，请不要重复办理：{summary}。"},
	Rejected:       {"Cancelled, and nothing was done: {summary}.", "已取消，未办理：{summary}。"},
	Expired:        {"This was not confirmed in time, and nothing was done: {summary}. Please choose again.", "未及时确认，已失效：{summary}。请重新选择。"},
	AlreadyOpen:    {"The same has already been done or is under way, so I have not done it again.", "相同的事项已办理或正在办理，没有重复办理。"},
	CannotGoAhead:  {"I cannot go ahead with that, and nothing was done.", "无法继续，未办理任何事项。"},
	OtherPerson:    {"I can act only for the person who is selected now. To act for someone else, please select that person first.", "我只能为当前选定的人办理。如需为他人办理，请先选择该人。"},
	Paused:         {`{task} is paused. Say "continue" to go back to it.`, "{task}已暂停，说“继续”可以回到该事项。"},
	NotUnderstood:  {"I did not get all the details. Could you tell me again what you are looking for?", "我没有听明白，请再说一下您的需求，好吗？"},
	LookupFailed:   {"I could not look that up just now. Please try again.", "暂时查询不到，请稍后再试。"},
	Sorry:          {"Sorry, I could not finish answering. Please try again.", "抱歉，这次没能回答完，请再试一次。"},
}

var placeholder = regexp.MustCompile(`\{\w*\}`)

// Phrases lists every phrase, in order of name.
func Phrases() []Phrase { return slices.Sorted(maps.Keys(standard)) }

// Placeholders lists the distinct placeholders in a text, sorted.
func Placeholders(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(text, -1))))
}

// Voice speaks one language, in an agent's own words where it has any.
type Voice struct {
	Language Language
	Own      map[string]string
}

// Text returns a phrase with its placeholders unfilled, or "" if there is no such phrase.
func (v Voice) Text(phrase Phrase) string {
	if v.Language == Chinese {
		return cmp.Or(v.Own[string(phrase)], standard[phrase].zh)
	}
	return cmp.Or(v.Own[string(phrase)], standard[phrase].en)
}

// Say fills in a phrase from pairs of a placeholder and its value. A value is never read for placeholders itself.
func (v Voice) Say(phrase Phrase, pairs ...string) string {
	if len(pairs) == 0 {
		return v.Text(phrase)
	}
	return strings.NewReplacer(pairs...).Replace(v.Text(phrase))
}

// The kinds of name that an agent can word, as in task.registration.
const (
	TaskName      = "task."
	CriterionName = "criterion."
)

// Name returns what the agent calls a task or a criterion.
func (v Voice) Name(kind, name string) string { return cmp.Or(v.Own[kind+name], name) }

// List joins words as the language does.
func (v Voice) List(words []string) string {
	if v.Language == Chinese {
		return strings.Join(words, "和")
	}
	return strings.Join(words, " and ")
}

// Join runs sentences together, and skips empty ones.
func (v Voice) Join(sentences ...string) string {
	sentences = slices.DeleteFunc(slices.Clone(sentences), func(s string) bool { return s == "" })
	if v.Language == Chinese {
		return strings.Join(sentences, "")
	}
	return strings.Join(sentences, " ")
}
