-- Every stream that can hold one of the next $4 events after position $3.
(select stream, position, last_position, type from countersign.activity
    where trace = $1 and tenant = $2 and position <= $3 and last_position > $3)
union all
(select stream, position, last_position, type from countersign.activity
    where trace = $1 and tenant = $2 and position > $3 order by position limit $4)
