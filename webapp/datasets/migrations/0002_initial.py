from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="imports",
            field=models.ManyToManyField(related_name="+", to="jobs.run"),
        ),
    ]
