insert into countersign.model_usage as u
select date_bin('15 minutes', at, timestamptz 'epoch'), day::date, tenant, workspace, provider, model, currency, max(position),
    count(*), count(*) filter (where failed), sum(input), sum(output), sum(input * estimated::int) + sum(output * estimated::int),
    sum(cost), sum(cost * estimated::int)
from unnest($1::timestamptz[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::bigint[],
    $9::boolean[], $10::boolean[], $11::bigint[], $12::bigint[], $13::bigint[])
    as attempt (at, day, tenant, workspace, provider, model, currency, position, failed, estimated, input, output, cost)
group by 1, 2, 3, 4, 5, 6, 7
on conflict (day, tenant, quarter, workspace, provider, model, currency) do update
set position = excluded.position, attempts = u.attempts + excluded.attempts, failed = u.failed + excluded.failed,
    input_tokens = u.input_tokens + excluded.input_tokens, output_tokens = u.output_tokens + excluded.output_tokens,
    estimated_tokens = u.estimated_tokens + excluded.estimated_tokens,
    cost = u.cost + excluded.cost, estimated_cost = u.estimated_cost + excluded.estimated_cost
