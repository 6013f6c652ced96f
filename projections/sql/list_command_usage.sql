with dated as (
    select u.*, (quarter at time zone coalesce(nullif(@zone::text, ''), @zones::jsonb ->> tenant, 'UTC'))::date as dated
    from countersign.command_usage u
    where quarter between @from::date - 2 and @to::date + 3 and @tenant::text in ('', tenant)
)
select case when 'month' = any(@by::text[]) then to_char(dated, 'YYYY-MM') else '' end,
    case when 'day' = any(@by) then to_char(dated, 'YYYY-MM-DD') else '' end,
    case when 'tenant' = any(@by) then tenant else '' end,
    case when 'workspace' = any(@by) then workspace else '' end,
    case when 'tool' = any(@by) then tool else '' end,
    sum(prepared), sum(executed)
from dated where dated between @from and @to
group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5 limit @limit
