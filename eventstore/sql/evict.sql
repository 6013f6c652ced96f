-- A frozen client keeps the log's lock until it sends Sync, and no server timeout frees it.
select pg_terminate_backend(a.pid)
from pg_locks l join pg_stat_activity a using (pid)
where l.locktype = 'advisory' and l.granted and l.classid = 0 and l.objsubid = 1
  and l.objid::bigint = countersign.lock_key()
  and a.datname = current_database() and a.wait_event_type = 'Client'
  and a.query_start < clock_timestamp() - interval '1 second'
