package hospital

import (
	"slices"
	"strings"
)

// term is something with an id and a name in each language.
type term struct {
	id, en, zh string
}

// matches compares whole names, since 主任医师 is a part of 副主任医师.
func (t term) matches(query string) bool {
	return query == "" || slices.ContainsFunc([]string{t.id, t.en, t.zh}, func(name string) bool {
		return strings.EqualFold(name, query)
	})
}

var (
	respiratory = term{"respiratory", "Respiratory medicine", "呼吸科"}
	cardiology  = term{"cardiology", "Cardiology", "心内科"}
	dermatology = term{"dermatology", "Dermatology", "皮肤科"}

	chief          = term{"chief", "Chief physician", "主任医师"}
	associateChief = term{"associate_chief", "Associate chief physician", "副主任医师"}
	attending      = term{"attending", "Attending physician", "主治医师"}
)

type physician struct {
	name, department, title term
	treats, treatsZh        string
	days                    []int // counted from today
	times                   []string
}

var everyDay = []int{1, 2, 3, 4, 5, 6, 7}

// staff gives a search for tomorrow's chief physician three outcomes: several
// matches in respiratory medicine, a later day in cardiology, and only a lower
// title in dermatology.
var staff = []physician{
	{
		name: term{"alpha", "Dr. Alpha", "甲医生"}, department: respiratory, title: chief,
		treats: "Asthma and chronic cough", treatsZh: "哮喘、慢性咳嗽",
		days: everyDay, times: []string{"08:30", "14:00"},
	},
	{
		name: term{"bravo", "Dr. Bravo", "乙医生"}, department: respiratory, title: chief,
		treats: "Pneumonia and lung nodules", treatsZh: "肺炎、肺结节",
		days: everyDay, times: []string{"09:30", "15:00"},
	},
	{
		name: term{"charlie", "Dr. Charlie", "丙医生"}, department: respiratory, title: chief,
		treats: "Emphysema and sleep apnea", treatsZh: "肺气肿、睡眠呼吸暂停",
		days: everyDay, times: []string{"10:30"},
	},
	{
		name: term{"delta", "Dr. Delta", "丁医生"}, department: respiratory, title: attending,
		treats: "Colds and bronchitis", treatsZh: "感冒、支气管炎",
		days: everyDay, times: []string{"11:00", "16:00"},
	},
	{
		name: term{"echo", "Dr. Echo", "戊医生"}, department: cardiology, title: chief,
		treats: "Coronary disease and heart failure", treatsZh: "冠心病、心力衰竭",
		days: []int{2, 5}, times: []string{"09:00", "14:30"},
	},
	{
		name: term{"foxtrot", "Dr. Foxtrot", "己医生"}, department: cardiology, title: associateChief,
		treats: "High blood pressure and arrhythmia", treatsZh: "高血压、心律失常",
		days: everyDay, times: []string{"10:00", "15:30"},
	},
	{
		name: term{"golf", "Dr. Golf", "庚医生"}, department: dermatology, title: associateChief,
		treats: "Eczema and hives", treatsZh: "湿疹、荨麻疹",
		days: everyDay, times: []string{"09:00", "14:00"},
	},
	{
		name: term{"hotel", "Dr. Hotel", "辛医生"}, department: dermatology, title: associateChief,
		treats: "Acne and psoriasis", treatsZh: "痤疮、银屑病",
		days: everyDay, times: []string{"10:00"},
	},
}

func (p *physician) doctor() Doctor {
	return Doctor{
		DoctorID: p.name.id, Name: p.name.en, NameZh: p.name.zh,
		Department: p.department.id, DepartmentZh: p.department.zh,
		Title: p.title.id, TitleZh: p.title.zh,
	}
}
