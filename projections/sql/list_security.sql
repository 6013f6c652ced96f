select at, position, trace, type, (select meta from countersign.events e where e.position = a.position)
from {newest}
order by at desc, position desc
limit @limit
