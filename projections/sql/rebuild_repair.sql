-- A full join is never a nested loop, whatever the statistics. The insert counts what is deleted, so that it comes second.
with pairs as (
    select l.place, l.whole is distinct from c.whole differs, c.place is not null wanted, c.whole
    from (select {key}, ctid place, t whole from {live} t where {chunk}) l
    full join (select {key}, ctid place, t whole from {copy} t where {chunk}) c using ({key})
), deleted as (
    delete from {live} where ctid = any(array(select place from pairs where differs and place is not null)) returning 1
), inserted as (
    insert into {live} select (whole).* from pairs where differs and wanted and (select count(*) from deleted) >= 0
)
select count(*), count(*) filter (where place is null), count(*) filter (where not wanted),
    count(*) filter (where differs and wanted and place is not null), 0
from pairs
