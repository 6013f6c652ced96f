package projections

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/countersign-engine/countersign/contracts"
)

var (
	//go:embed sql/list_model_usage.sql
	listModelUsageSQL string
	//go:embed sql/list_command_usage.sql
	listCommandUsageSQL string
)

const (
	maxUsageRows     = 100_000
	invalidParameter = "22023"
)

// Usage sums the days of a filter that has no default left to fill in. An empty tenant or provider matches all.
// zones has the time zone of each tenant.
func (v *Views) Usage(ctx context.Context, filter contracts.UsageFilter, zones map[string]string) (report contracts.UsageReport, err error) {
	report = contracts.UsageReport{From: filter.From, To: filter.To, By: filter.By}
	args := pgx.NamedArgs{
		"from": filter.From, "to": filter.To, "tenant": filter.Tenant, "provider": filter.Provider, "by": filter.By,
		"zone": filter.TimeZone, "zones": zones, "limit": maxUsageRows + 1,
	}
	if report.Models, err = current(ctx, v, pgx.RowToStructByPos[contracts.ModelUsage], listModelUsageSQL, args); err == nil {
		report.Commands, err = query(ctx, v, pgx.RowToStructByPos[contracts.CommandUsage], listCommandUsageSQL, args)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == invalidParameter {
		return report, contracts.InvalidArgument("timeZone", "the database does not know this time zone, or the tenant's; give another name for it")
	}
	if max(len(report.Models), len(report.Commands)) > maxUsageRows {
		return report, contracts.InvalidArgument("by", fmt.Sprintf("gives more than %d rows; ask for fewer days or groups", maxUsageRows))
	}
	return report, err
}
