select e.position, e.stream, e.version, e.type, e.schema, e.at, e.tenant, e.trace, e.subject, e.meta,
    e.key_id is not null,
    case when $3 then (select k.wrapped from countersign.keys k where k.id = e.key_id) end,
    case when $3 then coalesce(e.content, (select b.content from countersign.blobs b where b.digest = e.content_digest)) end
from (
    select e.*, s.n
    from unnest($1::uuid[]) with ordinality s(stream, n),
        lateral (select * from countersign.events where stream = s.stream and version > $2 offset 0) e
    where e.position > $4
    order by case when $5 then s.n end, e.position
    limit $6
) e
