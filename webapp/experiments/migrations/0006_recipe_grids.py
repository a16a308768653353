from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("experiments", "0005_link_makers")]

    operations = [
        migrations.AddField(
            model_name="savedrecipe", name="grid", field=models.JSONField(default=dict)
        ),
    ]
