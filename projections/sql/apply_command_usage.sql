-- A command that was prepared in an earlier batch comes with its trace and stream, and takes the rest from its activity.
insert into countersign.command_usage as u
select c.quarter, c.tenant, coalesce(nullif(coalesce(a.workspace, c.workspace), ''), $10), coalesce(a.tool, c.tool), max(c.position),
    sum(c.prepared), sum(c.executed)
from unnest($1::timestamptz[], $2::text[], $3::text[], $4::text[], $5::uuid[], $6::uuid[], $7::bigint[], $8::bigint[], $9::bigint[])
    as c (quarter, tenant, workspace, tool, trace, stream, prepared, executed, position)
left join lateral (select workspace, tool from countersign.activity where trace = c.trace and stream = c.stream limit 1) a on true
group by 1, 2, 3, 4
on conflict (quarter, tenant, workspace, tool) do update
set position = excluded.position, prepared = u.prepared + excluded.prepared, executed = u.executed + excluded.executed
