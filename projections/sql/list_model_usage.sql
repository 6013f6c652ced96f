with dated as (
    select *, case when @zone::text = '' then day else (quarter at time zone @zone)::date end as dated
    from countersign.model_usage
    where day between @from::date - 2 and @to::date + 2 and @tenant::text in ('', tenant) and @provider::text in ('', provider)
)
select case when 'month' = any(@by::text[]) then to_char(dated, 'YYYY-MM') else '' end,
    case when 'day' = any(@by) then to_char(dated, 'YYYY-MM-DD') else '' end,
    case when 'tenant' = any(@by) then tenant else '' end,
    case when 'workspace' = any(@by) then workspace else '' end,
    case when 'provider' = any(@by) then provider else '' end,
    case when 'model' = any(@by) then model else '' end,
    sum(attempts), sum(failed), sum(input_tokens), sum(output_tokens), sum(estimated_tokens),
    trim_scale(sum(cost) * 0.000000001)::text, trim_scale(sum(estimated_cost) * 0.000000001)::text, currency
from dated where dated between @from and @to
group by 1, 2, 3, 4, 5, 6, currency order by 1, 2, 3, 4, 5, 6, currency limit @limit
