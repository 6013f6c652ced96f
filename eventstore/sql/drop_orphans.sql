with unchecked as materialized (
    select digest, exists (
        select from countersign.events e where e.stream = b.stream and e.version = b.version and e.content_digest = b.digest) used
    from countersign.blobs b where unchecked_since < $1 order by unchecked_since limit 1000 for update skip locked
), kept as (
    update countersign.blobs set unchecked_since = null where digest = any(array(select digest from unchecked where used))
)
delete from countersign.blobs where digest = any(array(select digest from unchecked where not used))
