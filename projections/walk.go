package projections

import "strings"

// A walk is the condition of one index of activity. A query takes its rows from a walk and tests them only
// afterwards, so its plan is the same with good statistics, stale ones or none.
type walk string

const (
	ofSubject      walk = "subject = @subject"
	ofTenant       walk = "tenant = @tenant and position > 0"
	ofCommands     walk = "tenant = @tenant and type = 'command.prepared'"
	ofDevice       walk = "tenant = @tenant and device = @device and device <> ''"
	ofTool         walk = "tenant = @tenant and tool = @tool and tool <> ''"
	ofAgent        walk = "tenant = @tenant and agent = @agent and agent <> ''"
	ofState        walk = "tenant = @tenant and state = @state and state not in ('', 'SUCCEEDED')"
	ofSecurity     walk = "tenant = @tenant and split_part(type, '.', 1) in ('security', 'access', 'erasure', 'legal_hold')"
	ofSecurityType walk = "tenant = @tenant and type = @type and split_part(type || '.', '.', 1) in ('security', 'access', 'erasure', 'legal_hold')"
)

// rows is a subquery. Its "offset 0" keeps the tests of the query around it from the planner's choice of index.
func (w walk) rows() string {
	return "(select * from countersign.activity where " + string(w) + " offset 0) a"
}

// newest fills a statement's {newest} with the rows from @from until before the mark @at, @position, newest first.
func (w walk) newest(sql string) string {
	page := w + " and at >= @from and (at, position) < (@at, @position) order by at desc, position desc"
	return strings.Replace(sql, "{newest}", page.rows(), 1)
}
