from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0004_run_repairs")]

    operations = [
        migrations.AlterField(model_name="job", name="kind", field=models.CharField(max_length=40)),
        migrations.AddField(
            model_name="job", name="progress", field=models.FloatField(default=0.0)
        ),
    ]
