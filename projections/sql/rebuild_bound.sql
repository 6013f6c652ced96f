-- The key at which a chunk ends, if either table has a whole chunk left.
select to_jsonb(bound) from (
    (select {key} from {live} where {after} order by {key} offset $2 limit 1)
    union all
    (select {key} from {copy} where {after} order by {key} offset $2 limit 1)
    order by {key} limit 1) bound
