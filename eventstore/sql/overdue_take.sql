-- The term is checked once more, since it may have been lengthened.
with due as materialized (
    select stream, weight from countersign.overdue where tenant = $1 and due <= $3 order by due limit $5 for update skip locked
), taken as (
    update countersign.overdue set due = $4
    where stream = any(array(
        select stream from (select stream, sum(weight) over (rows unbounded preceding) - weight ahead from due) d where ahead < $6))
    returning stream, version
)
select t.stream, latest.subject, t.version, opening.type, opening.schema, opening.meta
from taken t,
    lateral (select at, subject from countersign.events where stream = t.stream and version = t.version offset 0) latest,
    lateral (select type, schema, meta from countersign.events where stream = t.stream and version = 1 offset 0) opening
where latest.at < $2
