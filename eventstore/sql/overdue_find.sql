-- Moves a tenant's cursor up to the first event that is within its term, and lists the streams that it passes.
-- An event from a clock that is ahead does not stop it.
with ahead as materialized (
    select position, stream, version, at, tenant, type, key_id, coalesce(octet_length(content), 0) size
    from countersign.events
    where position > coalesce((select position from countersign.checkpoints where follower = 'retention/' || $1::text), 0)
    order by position limit $5
), passed as materialized (
    select * from ahead where position < all (select min(position) from ahead where at between $3 and $4 having count(*) > 0)
), moved as (
    insert into countersign.checkpoints as c select 'retention/' || $1, max(position) from passed having count(*) > 0
    on conflict (follower) do update set position = excluded.position where c.position < excluded.position
    returning position
), listed as (
    insert into countersign.overdue as o
    select stream, $1, max(version), sum(1 + size / 8192), $4 from passed
    where tenant = $1 and key_id is not null and split_part(type, '.', 1) = any($2) and exists (select from moved)
    group by stream
    on conflict (stream) do update set version = greatest(o.version, excluded.version), weight = o.weight + excluded.weight
)
select count(*) from passed
