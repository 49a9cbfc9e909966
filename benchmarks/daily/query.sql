select category, region, count(*) as orders, sum(quantity) as units, sum(quantity * price) as revenue
from 'sales/*.${format}' join 'products.${format}' using (product)
where status = 'paid'
group by category, region
order by category, region;
