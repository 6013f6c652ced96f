-- Every stream that can hold one of the next $4 events after position $3, with the versions that the trace spans there.
with parts as materialized (
    select stream, position, last_position, type from (select * from countersign.activity where trace = $1 offset 0) a
    where tenant = $2 and last_position > $3
)
select stream, type,
    coalesce((select version from countersign.events e where e.position = p.position), 0),
    coalesce((select version from countersign.events e where e.position = p.last_position), 2147483647)
from ((select * from parts where position <= $3) union all (select * from parts where position > $3 order by position limit $4)) p
