select e.position, e.stream, e.version, e.type, e.schema, e.at, e.tenant, e.trace, e.subject, e.meta,
    e.key_id is not null,
    case when $3 then (select k.wrapped from countersign.keys k where k.id = e.key_id) end,
    case when $3 then coalesce(e.content, (select b.content from countersign.blobs b where b.digest = e.content_digest)) end
from (
    select e.*, s.n
    from unnest($1::uuid[], $7::integer[], $8::integer[]) with ordinality s(stream, first, last, n), lateral (
        select * from (
            select * from countersign.events
            where stream = s.stream and version > greatest($2::integer, s.first - 1) and version <= coalesce(s.last, 2147483647)
            order by version offset 0) e
        where position > $4 order by version limit $6) e
    order by case when $5 then s.n end, e.position
    limit $6
) e
