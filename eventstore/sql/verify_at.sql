select e.position, e.stream, e.version, e.type, e.schema, e.at, e.tenant, e.trace, e.subject, e.meta,
    e.key_id, e.hash,
    coalesce(sha256(e.content), (select sha256(b.content) from countersign.blobs b where b.digest = e.content_digest), e.content_digest),
    (select p.hash from countersign.events p where p.position = e.position - 1)
from countersign.events e
where e.position = any ($1::bigint[])
order by e.position
