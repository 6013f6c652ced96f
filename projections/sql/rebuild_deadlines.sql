-- The log does not show all that moves a deadline, so this only makes sure that each comes up, and not late:
--  * A lease may have been renewed. It gets until $3, in which time a node that is alive renews it again.
--  * A board may have been attended to. Each is woken once more, 5 ms after the last, so that the sweep is not
--    flooded. $4 counts those woken so far.
with pairs as (
    select stream, l.kind had, l.due was, c.kind, c.due logged, case c.kind
        when 'command' then c.due
        when 'task' then $3::timestamptz + interval '5 ms' * ($4::bigint + count(*) filter (where c.kind = 'task') over (rows unbounded preceding))
        else greatest(c.due, $3) end due
    from (select * from {live} where {chunk}) l full join (select * from {copy} where {chunk}) c using (stream)
), deleted as (
    delete from {live} where stream = any(array(select stream from pairs where kind is null))
), upserted as (
    insert into {live} as d (stream, due, kind)
    select stream, due, kind from pairs where kind is not null and (had is distinct from kind or was > greatest(due, $3))
    on conflict (stream) do update set kind = excluded.kind, due = least(d.due, excluded.due)
)
select count(*), count(*) filter (where had is null and kind <> 'task'), count(*) filter (where kind is null),
    count(*) filter (where had <> kind or kind <> 'task' and logged > $3 and was > logged), count(*) filter (where kind = 'task')
from pairs
