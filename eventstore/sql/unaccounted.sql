with excuses as materialized (
    select position, type, tenant, subject, stream, meta from countersign.events
    where type in ($1, $2, $4) or starts_with(type, $5 || '.')
), erasures as materialized (
    select subject, max(position) position from excuses where type = $1 group by subject
), terms as materialized (
    select tenant, max(position) position, max((convert_from(meta, 'UTF8')::json ->> 'before')::timestamptz) before
    from excuses where type = $2 group by tenant
), shredded as materialized (
    select distinct convert_from(meta, 'UTF8')::json ->> 'commentId' stream from excuses where type = $4
), superseded as materialized (
    select stream, max(position) position from excuses where starts_with(type, $5 || '.') group by stream
)
select count(*), coalesce(min(e.position), 0)
from countersign.events e
left join (select id from countersign.keys where wrapped is not null) k on k.id = e.key_id
left join countersign.blobs b on b.digest = e.content_digest
left join erasures x on x.subject = e.subject
left join terms t on t.tenant = e.tenant
left join shredded s on s.stream::uuid = e.stream
left join superseded u on u.stream = e.stream
where e.key_id is not null and (k.id is null or e.content is null and b.digest is null)
    and (e.position < x.position) is not true
    and (k.id is null or s.stream is null)
    and (k.id is not null and e.position < u.position) is not true
    and (k.id is not null and e.position < t.position and e.at < t.before and split_part(e.type, '.', 1) = any($3)) is not true
