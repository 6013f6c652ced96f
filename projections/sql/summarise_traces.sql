-- What a trace is known by: first what was asked for, then a command, in doubt or else not done, and then the latest.
select s.*
from unnest(@traces::uuid[]) with ordinality t(id, n), lateral (
    select t.id, min(at), (array_agg(type order by position))[1],
        coalesce((array_agg(tool order by rank) filter (where tool <> ''))[1], ''),
        coalesce((array_agg(state order by rank) filter (where state <> '' and type not like 'model.%'))[1], ''),
        coalesce((array_agg(device order by device = @device desc, rank) filter (where device <> ''))[1], ''),
        coalesce((array_agg(agent order by agent = @agent desc, rank) filter (where agent <> ''))[1], '')
    from (
        select *, row_number() over (order by
            (@tool = '' or tool = @tool) and (@state = '' or state = @state) desc, type = 'command.prepared' desc,
            state = 'UNKNOWN' desc, state not in ('SUCCEEDED', 'COMPLETED') desc, position desc) as rank
        from (select * from countersign.activity where trace = t.id offset 0) a
        where tenant = @tenant) ranked
    having count(*) > 0) s
order by t.n
